package engine_test

import (
	"bufio"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine"
)

// The shape of a generated dump.
const (
	podsPerNode      = 30
	replicasInADump  = 10
	namespacesInDump = 50
)

func dumpedPodSpec(app int, image string) string {
	var env strings.Builder
	for i := range 40 {
		fmt.Fprintf(&env, `{"name":"SETTING_%d","valueFrom":{"configMapKeyRef":{"name":"app-%d-settings","key":"setting.number.%[1]d"}}},`, i, app)
	}
	return fmt.Sprintf(`"containers":[{"name":"main","image":%q,"env":[%s{"name":"TOKEN","value":"SECRET"}],`+
		`"readinessProbe":{"httpGet":{"port":80}},"resources":{"requests":{"cpu":"%dm","memory":"%dMi"}}}],`+
		`"affinity":{"podAntiAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":[{"weight":100,"podAffinityTerm":`+
		`{"topologyKey":"kubernetes.io/hostname","labelSelector":{"matchLabels":{"app":"app-%d"}}}}]}}`,
		image, env.String(), 100+app%7*50, 256+app%5*128, app)
}

func dumpedDeployment(app int, image, moreMetadata string) string {
	return fmt.Sprintf(`{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"app-%d","namespace":"team-%d"%s},"spec":{"replicas":%d,`+
		`"selector":{"matchLabels":{"app":"app-%[1]d"}},"template":{"metadata":{"labels":{"app":"app-%[1]d"}},"spec":{%[5]s}}}}`,
		app, app%namespacesInDump, moreMetadata, replicasInADump, dumpedPodSpec(app, image))
}

// dumpOf streams what `kubectl get -o json` would write of a cluster of Deployments.
func dumpOf(nodes int) io.Reader {
	const stored = `,"uid":"0","resourceVersion":"1","creationTimestamp":"2026-01-01T00:00:00Z"`
	reader, writer := io.Pipe()
	go func() {
		out, separator := bufio.NewWriter(writer), `{"apiVersion":"v1","items":[`
		item := func(format string, args ...any) {
			fmt.Fprintf(out, separator+"\n"+format, args...)
			separator = ","
		}
		for n := range nodes {
			item(`{"apiVersion":"v1","kind":"Node","metadata":{"name":"node-%d"%s,"labels":{"kubernetes.io/hostname":"node-%[1]d","topology.kubernetes.io/zone":"zone-%[3]d"}},`+
				`"status":{"allocatable":{"cpu":"16","memory":"64Gi","pods":"110"},"conditions":[{"type":"Ready","status":"True"}]}}`, n, stored, n%3)
		}
		for app := range nodes * podsPerNode / replicasInADump {
			spec, labels := dumpedPodSpec(app, "app:1"), fmt.Sprintf(`{"app":"app-%d","pod-template-hash":"abc"}`, app)
			owned := func(kind, name string) string {
				return fmt.Sprintf(`"namespace":"team-%d"%s,"labels":%s,"ownerReferences":[{"apiVersion":"apps/v1","kind":%q,"name":%q,"controller":true}]`,
					app%namespacesInDump, stored, labels, kind, name)
			}
			item("%s", dumpedDeployment(app, "app:1", stored))
			item(`{"apiVersion":"v1","kind":"Service","metadata":{"name":"app-%d","namespace":"team-%d"%s},"spec":{"selector":{"app":"app-%[1]d"}}}`, app, app%namespacesInDump, stored)
			item(`{"apiVersion":"apps/v1","kind":"ReplicaSet","metadata":{"name":"app-%d-abc",%s},"spec":{"replicas":%d,"selector":{"matchLabels":%s},`+
				`"template":{"metadata":{"labels":%[4]s},"spec":{%[5]s}}}}`, app, owned("Deployment", fmt.Sprint("app-", app)), replicasInADump, labels, spec)
			for i := range replicasInADump {
				item(`{"apiVersion":"v1","kind":"Pod","metadata":{"name":"app-%d-abc-%d",%s},"spec":{%s,"nodeName":"node-%d","priority":0,"tolerations":[`+
					`{"key":"node.kubernetes.io/not-ready","operator":"Exists","effect":"NoExecute","tolerationSeconds":300},`+
					`{"key":"node.kubernetes.io/unreachable","operator":"Exists","effect":"NoExecute","tolerationSeconds":300}]},`+
					`"status":{"phase":"Running","startTime":"2026-01-01T00:00:01Z"}}`,
					app, i, owned("ReplicaSet", fmt.Sprintf("app-%d-abc", app)), spec, (app*replicasInADump+i)%nodes)
			}
		}
		fmt.Fprint(out, "\n],\"kind\":\"List\"}\n")
		writer.CloseWithError(out.Flush())
	}()
	return reader
}

func snapshotOf(t testing.TB, dump io.Reader) (path string) {
	t.Helper()
	var out strings.Builder
	if _, problems := engine.Snapshot(t.Context(), engine.SnapshotSource{Dump: dump, DumpName: "dump"}, &out); problems != nil {
		t.Fatal(tell(problems))
	}
	return write(t, t.TempDir()+"/snapshot.yaml", out.String())
}

// podNames are those of the last step.
func podNames(result engine.Result) (names []string) {
	for _, step := range result.Steps[max(len(result.Steps)-1, 0):] {
		for _, pod := range step.Pods {
			names = append(names, pod.Name)
		}
	}
	return names
}

func TestOnlyAChangedManifestRollsAgainstASnapshot(t *testing.T) {
	t.Parallel()
	cluster := snapshotOf(t, dumpOf(2))
	unchanged := dumpedDeployment(0, "app:1", "")
	for manifest, rolls := range map[string]bool{unchanged: false, strings.Replace(unchanged, "SECRET", "ANOTHER", 1): true} {
		change := engine.Change{Cluster: []string{cluster}, Manifests: []string{"-"}, Stdin: strings.NewReader(manifest)}
		result := engine.Check(t.Context(), change, engine.Options{Ties: engine.TiesFirst})
		if result.Status != engine.Pass {
			t.Fatal(tell(result.Failures))
		}
		if names := podNames(result); len(names) != 2*podsPerNode || strings.Contains(fmt.Sprint(names), "app-0-abc-") == rolls {
			t.Errorf("want a rollout: %v, got %v", rolls, names)
		}
	}
}

func TestSnapshotRefusesWhatIsNoDump(t *testing.T) {
	t.Parallel()
	for dump, want := range map[string]string{
		"": "there is no node",
		"{apiVersion: v1, kind: List, items: []}": "there is no node",
		"NAME   STATUS\nn1     Ready":             "expected a Kubernetes object",
		`{"apiVersion":"v1","kind":"List","items":[{"apiVersion":"v1","kind":"Node","metadata":{"name":"n1"}},{"api`: "dump:1",
	} {
		var out strings.Builder
		_, problems := engine.Snapshot(t.Context(), engine.SnapshotSource{Dump: strings.NewReader(dump), DumpName: "dump"}, &out)
		if got := tell(problems); !strings.Contains(got, want) || out.Len() > 0 {
			t.Errorf("%q: want %q, got %q and %q", dump, want, got, out.String())
		}
	}
}

// BenchmarkSnapshot reduces a JSON dump of 5,000 nodes and 150,000 pods. Run alone, it reports all
// the memory that this took.
func BenchmarkSnapshot(b *testing.B) {
	for b.Loop() {
		if _, problems := engine.Snapshot(b.Context(), engine.SnapshotSource{Dump: dumpOf(5000), DumpName: "dump"}, io.Discard); problems != nil {
			b.Fatal(tell(problems))
		}
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys>>20), "MiB")
}
