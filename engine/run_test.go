package engine_test

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine"
)

const lucky = `nodes: [{name: a-ssd}, {name: b-hdd}]
pods: {name: db}
expect: {pods: db, onlyOn: a-ssd}
`

func TestLuckFailsWithARunToReplay(t *testing.T) {
	s := scenarioOf(t, lucky)
	failure := runTo(t, engine.Fail, s, engine.Options{}, "found db on b-hdd", "ties with a-ssd").Failures[0]
	if failure.Line != 5 || failure.Counterexample == nil || len(failure.Counterexample.Picks) != 1 {
		t.Fatalf("got %+v", failure)
	}

	replay := engine.Options{Replay: failure.Counterexample.Replay}
	if pod := runTo(t, engine.Fail, s, replay, "found db on b-hdd").Steps[0].Pods[0]; pod.Node != "b-hdd" {
		t.Errorf("the replay has %+v", pod)
	}
	if explanation, problems := engine.Explain(t.Context(), s, engine.Query{Pod: "db"}, replay); explanation.Node != "b-hdd" {
		t.Errorf("explained %+v %s", explanation, tell(problems))
	}
	if ties := runTo(t, engine.Pass, s, engine.Options{Ties: engine.TiesFirst}).Ties; ties.Exhaustive {
		t.Error("the first picks alone were called a proof")
	}
	runTo(t, engine.Error, s, engine.Options{Replay: "no such run"}, "--replay")
	for _, token := range []string{"t9-1", "t0-9", "d0-1"} {
		runTo(t, engine.Error, s, engine.Options{Replay: token}, "this run does not have")
	}
}

func TestReplayKeepsToItsCluster(t *testing.T) {
	s := scenarioOf(t, `clusters:
  one: {apiVersion: v1, kind: Namespace, metadata: {name: one}}
  two: {apiVersion: v1, kind: Namespace, metadata: {name: two}}
`+lucky)
	token := engine.Run(t.Context(), s, engine.Options{})[1].Failures[0].Counterexample.Replay
	results := engine.Run(t.Context(), s, engine.Options{Replay: token})
	if len(results) != 1 || results[0].Cluster != "two" || results[0].Status != engine.Fail {
		t.Errorf("got %+v", results)
	}
}

func TestFirstPicksStillTryEveryDomain(t *testing.T) {
	s := &engine.Scenario{File: "../testdata/acceptance/ties/must-fail-any-zone.yaml"}
	runTo(t, engine.Fail, s, engine.Options{Ties: engine.TiesFirst}, "with zone c picked")
}

func TestProveFailsASample(t *testing.T) {
	s := scenarioOf(t, `nodes: {name: node, count: 9, zones: [a, b, c]}
pods: [{name: web, replicas: 7}, {name: api, replicas: 7}]
expect: {pods: web, spread: {over: node, maxPerDomain: 7}}
`)
	if ties := runTo(t, engine.Pass, s, engine.Options{Budget: 1}).Ties; ties.Exhaustive {
		t.Errorf("got %+v", ties)
	}
	runTo(t, engine.Fail, s, engine.Options{Budget: 1, Ties: engine.TiesProve}, "expected a proof")
	if ties := runTo(t, engine.Pass, s, engine.Options{Ties: engine.TiesProve}).Ties; !ties.Exhaustive || ties.States < 2 {
		t.Errorf("got %+v", ties)
	}
}

func TestAlikeVolumesAreNoTie(t *testing.T) {
	for _, mode := range []string{"Immediate", "WaitForFirstConsumer"} {
		text := "nodes: {name: node}\nexpect: {pods: '*', running: 8}\nmanifests:\n" +
			"- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: s}, provisioner: kubernetes.io/no-provisioner, volumeBindingMode: " + mode + "}\n"
		for _, name := range strings.Split("abcdefgh", "") {
			text += strings.ReplaceAll(`- {apiVersion: v1, kind: PersistentVolume, metadata: {name: NAME}, spec: {storageClassName: s, accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /NAME}}}
- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: NAME}, spec: {storageClassName: s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
- {apiVersion: v1, kind: Pod, metadata: {name: NAME}, spec: {containers: [{name: c, image: i}], volumes: [{name: v, persistentVolumeClaim: {claimName: NAME}}]}}
`, "NAME", name)
		}
		if ties := runTo(t, engine.Pass, scenarioOf(t, text), engine.Options{Ties: engine.TiesProve}).Ties; ties.States > 2 {
			t.Errorf("%s: %+v", mode, ties)
		}
	}
}

func TestOnlyDenyingRulesAreSearched(t *testing.T) {
	const rule = "package schedtest.rules.no_hdd\n\nLEVEL contains \"a pod is on the slow node\" if input.pods[_].spec.nodeName == \"b-hdd\"\n"
	s := scenarioOf(t, "nodes: [{name: a-ssd}, {name: b-hdd}]\npods: {name: db}\n")
	policy := filepath.Join(t.TempDir(), "rule.rego")
	options := engine.Options{Policies: []string{policy}}

	write(t, policy, strings.Replace(rule, "LEVEL", "deny", 1))
	if failure := runTo(t, engine.Fail, s, options, "slow node").Failures[0]; failure.Rule != "no-hdd" || failure.Counterexample == nil {
		t.Errorf("got %+v", failure)
	}
	write(t, policy, strings.Replace(rule, "LEVEL", "warn", 1))
	if warnings := tell(runTo(t, engine.Pass, s, options).Warnings); strings.Contains(warnings, "slow node") {
		t.Errorf("warned of another run than the canonical one:\n%s", warnings)
	}
}

func TestLargeClustersGetANote(t *testing.T) {
	for count, want := range map[string]bool{"100": false, "101": true} {
		s := scenarioOf(t, "nodes: {name: node, count: "+count+"}\npods: {name: db}\nexpect: {pods: db}\n")
		notes := runTo(t, engine.Pass, s, engine.Options{}).Notes
		if got := strings.Contains(strings.Join(notes, "\n"), "sample"); got != want {
			t.Errorf("%s nodes: %q", count, notes)
		}
	}
}

func TestASkippedExpectationGetsANote(t *testing.T) {
	s := scenarioOf(t, "nodes: {name: node}\nexpect: {pods: ghost, optional: true}\n")
	if notes := runTo(t, engine.Pass, s, engine.Options{}).Notes; len(notes) != 1 || !strings.Contains(notes[0], "nothing matches ghost") {
		t.Errorf("got %q", notes)
	}
}

func TestAnInterruptedRunIsNoPass(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	s := scenarioOf(t, "nodes: {name: node}\npods: {name: db}\n")
	if result := engine.Run(ctx, s, engine.Options{Update: true})[0]; result.Status != engine.Error || result.Golden != nil {
		t.Errorf("got %+v", result)
	}
}

func TestABrokenScenarioHidesNoOther(t *testing.T) {
	folder := t.TempDir()
	write(t, filepath.Join(folder, "a.yaml"), header+"nodes: {name: node, cpus: 2}\n")
	write(t, filepath.Join(folder, "b.yaml"), header+"name: sound\nnodes: {name: node}\nexpect: {nodes: node, count: 1}\n")
	found := scenariosIn(t, folder)
	if f := runTo(t, engine.Error, found[0], engine.Options{}, "cpus").Failures[0]; f.Line != 3 || f.Source != "nodes: {name: node, cpus: 2}" {
		t.Errorf("got %+v", f)
	}
	if runTo(t, engine.Pass, found[1], engine.Options{}); found[1].Name() != "sound" {
		t.Errorf("the name is %q", found[1].Name())
	}
}

func TestValidateReportsEveryReference(t *testing.T) {
	problems := engine.Validate(scenarioOf(t, `nodes: {name: node}
pods: {name: web, replicas: 1}
expect: {pods: wbe, running: 0}
steps:
  - drain: nod
  - scale: {statefulset/web: 2}
    expect: {violation: no-such-rule}
`), engine.Options{})
	var lines []int
	for _, p := range problems {
		lines = append(lines, p.Line)
	}
	if !slices.Equal(lines, []int{5, 7, 8, 9}) {
		t.Errorf("got\n%s", tell(problems))
	}
}

// Past a few expectations, pods are found through an index.
func TestManyExpectationsJudgeAsFewDo(t *testing.T) {
	const start = `nodes: {name: node, cpu: 3}
pods: [{name: web, replicas: 4, requests: {cpu: 1}}, {name: web-db, kind: StatefulSet, replicas: 2}, {name: tool, namespace: ops}]
expect:
`
	const wrong = `  - {pods: [web, app=web, web-1], running: 9}
  - {pods: [web-db-1, tool], total: 9}
  - {pods: "web*", pending: 9}
  - {pods: [app=web-db, "app=web,app!=tool"], running: all}
  - {pods: "app!=web", namespace: ops, total: 9}
`
	few := tell(runTo(t, engine.Fail, scenarioOf(t, start+wrong), engine.Options{}).Failures)
	many := tell(runTo(t, engine.Fail, scenarioOf(t, start+wrong+strings.Repeat("  - {pods: tool}\n", 30)), engine.Options{}).Failures)
	if few != many {
		t.Errorf("with few:\n%s\nwith many:\n%s", few, many)
	}
}

func TestFailuresStayShort(t *testing.T) {
	var pods []string
	for _, name := range strings.Split("abcdefghijklmnopqrstuvwxy", "") {
		pods = append(pods, "{name: app-"+name+", replicas: 50, requests: {cpu: 9}}")
	}
	s := scenarioOf(t, "nodes: {name: node}\npods: ["+strings.Join(pods, ", ")+"]\nexpect: [{pods: '*', each: workload}, {pods: '*'}]\n")
	failures := runTo(t, engine.Fail, s, engine.Options{}, "this fails for 15 workloads more", "and 1244 more are pending").Failures
	if len(failures) != 12 {
		t.Errorf("got\n%s", tell(failures))
	}
}

func TestTwoRunsGiveTheSameBytes(t *testing.T) {
	t.Parallel()
	for _, s := range append(scenariosIn(t, "../scenarios/operations"), scenariosIn(t, "../testdata/acceptance/ties")...) {
		first, _ := json.Marshal(engine.Run(t.Context(), s, engine.Options{}))
		second, _ := json.Marshal(engine.Run(t.Context(), s, engine.Options{}))
		if string(first) != string(second) {
			t.Errorf("%s:\n%s\n%s", s.File, first, second)
		}
	}
}

func TestInputsListWhatIsRead(t *testing.T) {
	for file, want := range map[string]string{"cluster.yaml": "files/small.yaml", "policies.yaml": "files/rules/owner.rego"} {
		s := &engine.Scenario{File: filepath.Join(formatCases, file)}
		if inputs := s.Inputs(); !slices.Contains(inputs, s.File) || !slices.Contains(inputs, filepath.Join(formatCases, want)) {
			t.Errorf("%s: %q", file, inputs)
		}
	}
}

func benchmarkRun(b *testing.B, file string) {
	for b.Loop() {
		runTo(b, engine.Pass, &engine.Scenario{File: file}, engine.Options{Ties: engine.TiesProve})
	}
}

func BenchmarkProveHoldsForAll(b *testing.B) {
	benchmarkRun(b, "../testdata/acceptance/ties/holds-for-all.yaml")
}

func BenchmarkProveSmallScenario(b *testing.B) {
	benchmarkRun(b, "../testdata/acceptance/lifecycle/drain.yaml")
}

func TestARunListsWhatItDidNotCheck(t *testing.T) {
	t.Parallel()
	const broker = "{apiVersion: queues.example.com/v1, kind: Broker, metadata: {name: orders}, spec: {replicas: 3}}"
	for body, want := range map[string]int{
		"manifests: " + broker: 1, "cluster: " + broker: 0, "rules: {unsimulated: off}\nmanifests: " + broker: 0,
	} {
		s := scenarioOf(t, body+"\nnodes: {name: node}\nsteps: [{wait: 1s, expect: {nodes: node, count: 1}}]\n")
		if got := runTo(t, engine.Pass, s, engine.Options{}).Unchecked; len(got) != want {
			t.Errorf("%s: got %s", body, tell(got))
		}
	}
}
