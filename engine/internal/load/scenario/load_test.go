package scenario_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/format"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

var update = flag.Bool("update", false, "rewrite the want sections of testdata/*.txtar")

const header = "apiVersion: sched-test/v1\nkind: Scenario\n"

// inFolder runs the rest of a test in a new folder that holds an archive's files.
func inFolder(t testing.TB, archive string) {
	t.Helper()
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	if t.Chdir(t.TempDir()); err != nil || os.CopyFS(".", files) != nil {
		t.Fatal("cannot write the files: ", err)
	}
}

func mustLoad(t testing.TB, file string) *scenario.Scenario {
	t.Helper()
	scenarios, errs := format.Load(file)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	return scenarios[0]
}

// TestCases loads s.yaml from each archive, and compares its errors or else what it holds.
func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		path, _ := filepath.Abs(path)
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			inFolder(t, string(txtar.Format(archive)))
			scenarios, errs := format.Load("s.yaml")
			got := errs.String() + "\n"
			if len(errs) == 0 {
				got = outline(scenarios)
			}
			want := &archive.Files[len(archive.Files)-1]
			if got = filepath.ToSlash(got); *update {
				want.Data = []byte(got)
				err = os.WriteFile(path, txtar.Format(archive), 0o600)
			}
			if err != nil || got != string(want.Data) {
				t.Errorf("%v\ngot:\n%s\nwant:\n%s", err, got, want.Data)
			}
		})
	}
}

func outline(scenarios []*scenario.Scenario) string {
	var b strings.Builder
	for _, s := range scenarios {
		fmt.Fprintf(&b, "scenario %q on %q\n", s.Name, s.Cluster)
		for _, item := range s.Start {
			if o := item.Object; o != nil {
				fmt.Fprintf(&b, "%s %s/%s live=%v at %s\n", o.Kind, o.Namespace, o.Name, o.Live, o.Pos)
			} else {
				fmt.Fprintf(&b, "nodes %v live=%v\n", item.Nodes.Names(), item.Nodes.Live)
			}
		}
		for _, rule := range s.Rules {
			fmt.Fprintf(&b, "rule %s %s\n", rule.Rule, rule.Level)
		}
		for _, policy := range s.Policies {
			fmt.Fprintf(&b, "policy %s\n", policy.Path)
		}
	}
	return b.String()
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func loadEveryKey(t *testing.T) *scenario.Scenario {
	text, err := os.ReadFile("testdata/every-key.yaml")
	if err != nil {
		t.Fatal(err)
	}
	const service = "{apiVersion: v1, kind: Service, metadata: {name: api}}\n"
	inFolder(t, "-- s.yaml --\n"+string(text)+"-- api.yaml --\n"+service+"-- prod.yaml --\n"+
		"-- overlay/kustomization.yaml --\nresources: [s.yaml]\n-- overlay/s.yaml --\n"+service+
		"-- chart/Chart.yaml --\n{apiVersion: v2, name: c, version: 1.0.0}\n-- chart/templates/s.yaml --\n"+service)
	return mustLoad(t, "s.yaml")
}

func TestSetting(t *testing.T) {
	s := loadEveryKey(t)
	equal(t, "name", s.Name+": "+s.Description, "every key: Read, never run.")
	equal(t, "golden", s.Golden, new(false))
	equal(t, "scheduler", s.Scheduler.Kind, "KubeSchedulerConfiguration")
	equal(t, "workloads", fmt.Sprint(s.Workloads), "map[CloneSet.apps.kruise.io:Deployment]")
	equal(t, "mutate", fmt.Sprintf("%s %s %s", s.Mutations[0].Pods, s.Mutations[0].Namespace, s.Mutations[0].Patch), `web shop {"spec":{"priorityClassName":"high"}}`)
	equal(t, "rule", s.Rules[0].Level, "off")
	equal(t, "inputs", slices.Contains(s.Inputs, filepath.Join("overlay", "s.yaml")) && slices.Contains(s.Inputs, "prod.yaml"), true)
	for _, item := range s.Start[6:] {
		equal(t, "namespace of a source", item.Object.Namespace, "shop")
	}
}

func TestNodes(t *testing.T) {
	s := loadEveryKey(t)
	general, gpu, burst := s.Start[1].Nodes, s.Start[2].Nodes, s.Start[3].Nodes
	equal(t, "names", slices.Concat(general.Names(), gpu.Names(), burst.Names()), []string{"general-0", "general-1", "general-2", "gpu", "burst-0"})
	equal(t, "autoscale", *burst.Autoscale, scenario.Autoscale{Min: 1, Max: 5, BootTime: 2 * time.Minute})
	third := general.Node("general-2", 2, nil)
	equal(t, "labels", third.Labels, map[string]string{
		"kubernetes.io/hostname": "general-2", "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64",
		"topology.kubernetes.io/zone": "a", "version": "1.10", "spot": "yes",
	})
	equal(t, "allocatable", toJSON(third.Status.Allocatable), `{"cpu":"500m","ephemeral-storage":"100Gi","memory":"1Gi","pods":"8"}`)

	original := gpu.Node("gpu", 0, nil)
	equal(t, "cordon", original.Spec.Unschedulable, true)
	original.Spec.Taints = append(original.Spec.Taints, corev1.Taint{Key: corev1.TaintNodeUnreachable})
	original.Labels["topology.ebs.csi.aws.com/zone"] = "1"
	copied := burst.Node("burst-0", 0, original)
	equal(t, "like", toJSON(copied.Spec), `{"taints":[{"key":"dedicated","value":"gpu","effect":"NoSchedule"},{"key":"slow","value":"true","effect":"PreferNoSchedule"}]}`)
	equal(t, "like", toJSON(copied.Status.Allocatable), `{"cpu":"4","ephemeral-storage":"100Gi","memory":"16Gi","nvidia.com/gpu":"4","pods":"110"}`)
	equal(t, "like", toJSON(copied.Status.Images), `[{"names":["trainer:latest"],"sizeBytes":943718400}]`)
	equal(t, "like", copied.Labels[corev1.LabelHostname]+" "+copied.Labels[corev1.LabelTopologyZone], "burst-0 1")
	updated := burst.Node("gpu", 0, original)
	equal(t, "an update keeps the cordon and the conditions", updated.Spec, original.Spec)
	equal(t, "an update repeats no image", gpu.Node("gpu", 0, original).Status.Images, original.Status.Images)
	equal(t, "like in another zone", general.Node("n", 1, original).Labels["topology.ebs.csi.aws.com/zone"], "b")
}

func toJSON(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

func TestPods(t *testing.T) {
	const main = `"containers":[{"name":"main","image":"app","resources":{}}]`
	for short, want := range map[string]string{
		`{name: a}`: `"kind":"Pod","apiVersion":"v1","metadata":{"name":"a","namespace":"default","labels":{"app":"a"}},"spec":{` + main + `}`,
		`{name: a, replicas: 0, labels: {v: 1.10}}`:                     `"replicas":0,"selector":{"matchLabels":{"v":"1.10"}},"template":{"metadata":{"labels":{"v":"1.10"}}`,
		`{name: a, replicas: 1, strategy: Recreate}`:                    `"strategy":{"type":"Recreate"}`,
		`{name: a, kind: StatefulSet, strategy: {type: OnDelete}}`:      `"updateStrategy":{"type":"OnDelete"}`,
		`{name: a, kind: Job, replicas: 3}`:                             `"parallelism":3,"template":{"metadata":{"labels":{"app":"a"}},"spec":{` + main + `,"restartPolicy":"Never"}`,
		`{name: a, image: i, requests: {cpu: 0.5}, limits: {cpu: 1}}`:   `"image":"i","resources":{"limits":{"cpu":"1"},"requests":{"cpu":"500m"}}`,
		`{name: a, containers: {name: c}}`:                              `"containers":[{"name":"c","image":"app"`,
		`{name: a, nodeSelector: {gpu: true}, tolerations: {value: 8}}`: `"nodeSelector":{"gpu":"true"},"tolerations":[{"value":"8"}]`,
	} {
		inFolder(t, "-- s.yaml --\n"+header+"pods: "+short)
		if got := toJSON(mustLoad(t, "s.yaml").Start[0].Object.Typed); !strings.Contains(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", short, got, want)
		}
	}
}

func TestShortFormsLocateTheirFields(t *testing.T) {
	inFolder(t, "-- s.yaml --\n"+header+"pods:\n  name: a\n  replicas: 2\n  requests:\n    cpu: 1\n  tolerations: {operator: Exists}\n")
	o := mustLoad(t, "s.yaml").Start[0].Object
	for field, want := range map[string]string{
		"spec.replicas": "s.yaml:5:3",
		"spec.template.spec.containers[0].resources.requests[cpu]": "s.yaml:7:5",
		"spec.template.spec.tolerations[0].operator":               "s.yaml:8:17",
		"spec.template.spec.tolerations[0].value":                  "s.yaml:8:3",
	} {
		equal(t, field, o.Locate(field).String(), want)
	}
}

func TestExpectations(t *testing.T) {
	e := loadEveryKey(t).Expect
	equal(t, "selectors", fmt.Sprint(e[0].Pods, "|", e[0].Except, "|", e[0].Check.Selection().Nodes), "deploy/web, tier|web-0|general, !spot")
	equal(t, "{labels}", e[0].Pods[1].Labels != nil, true)
	equal(t, "options", []any{e[0].Optional, e[0].Namespace}, []any{true, "shop"})
	spread, neighbours := e[2].Check.Selection(), e[3].Check.Selection()
	equal(t, "spread", spread.Topologies[0].Text+" "+spread.Nodes.String(), "zone general")
	equal(t, "neighbours", []string{neighbours.Topologies[0].Text, neighbours.Topologies[1].Text, neighbours.Pods[1].Namespace}, []string{"node", "zone", "data"})
	equal(t, "other subjects", fmt.Sprint(e[4].Nodes, " ", e[5].Violation), "general one-zone")
	equal(t, "place of a key", e[2].KeyPos["spread"].Column, 17)
}

func TestSteps(t *testing.T) {
	steps := loadEveryKey(t).Steps
	var names []string
	var f []scenario.Footprint
	for _, step := range steps {
		names, f = append(names, step.Name), append(f, step.Action.Footprint())
	}
	equal(t, "steps", names, []string{
		"first", "pods batch", "nodes extra", "patch deploy/web", "delete pod/web-*",
		"scale deployment/web to 5, * to max", "restart deployment/web", "trigger cronjob/report",
		"complete job/batch", "label general disk=ssd, spot-", "taint gpu a=b:NoExecute, dedicated-",
		"cordon gpu", "uncordon gpu", "drain any zone among general", "replace general",
		"remove picked, gpu", "fail any node", "recover picked",
		"usage deployment/web cpu 700m each memory 200Mi", "wait 1d5m",
	})
	equal(t, "the step's namespace", f[0].Items[0].Object.Namespace+steps[0].Expect[0].Namespace, "shopshop")
	equal(t, "patch", string(f[3].Patches[0].JSON), `{"spec":{"paused":true}}`)
	scale := f[5].Scales
	equal(t, "scale", []any{scale[0].Replicas, scale[0].Max, scale[1].Max}, []any{int32(5), false, true})
	equal(t, "label", fmt.Sprint(f[9].LabelEdits[0].Set, f[9].LabelEdits[0].Remove), "map[disk:ssd] [spot]")
	equal(t, "any", fmt.Sprint(f[13].Any.Text, " ", f[13].Nodes), "zone general")
	equal(t, "usage", f[18].Metrics[0].Name+" "+f[18].Metrics[1].Name, "cpu memory")
	equal(t, "wait", f[19].Duration, 24*time.Hour+5*time.Minute)
}

func TestThreeLanguagesAgree(t *testing.T) {
	inFolder(t, "-- é s.yml --\n"+header+`nodes: {name: n, count: 2}
pods: [{name: a0, labels: {v: 1.10}}, {name: a1, labels: {v: 1.10}}]
-- s.json --
{"apiVersion": "sched-test/v1", "kind": "Scenario", "nodes": {"name": "n", "count": 2},
 "pods": [{"name": "a0", "labels": {"v": 1.10}}, {"name": "a1", "labels": {"v": "1.10"}}]}
-- s.cue --
apiVersion: "sched-test/v1"
kind:       "Scenario"
nodes: {name: "n", count: 2}
pods: [for i in [0, 1] {name: "a\(i)", labels: v: 1.10}]
`)
	content := func(file string) string {
		start := mustLoad(t, file).Start
		return toJSON([]any{start[0].Nodes.Names(), start[1].Object.Typed, start[2].Object.Typed})
	}
	equal(t, "JSON", content("s.json"), content("é s.yml"))
	equal(t, "CUE", content("s.cue"), content("é s.yml"))
}

func TestTooManySteps(t *testing.T) {
	inFolder(t, "-- s.yaml --\n"+header+"steps:\n"+strings.Repeat("- wait: 1s\n", 10_001))
	_, errs := format.Load("s.yaml")
	equal(t, "errors", errs.String(), "s.yaml:10004:3: there are more than the limit of 10000 steps")
}

func TestTooManyErrors(t *testing.T) {
	inFolder(t, "-- s.yaml --\n"+header+"steps:\n"+strings.Repeat("- wiat: 1s\n", 5000))
	_, errs := format.Load("s.yaml")
	equal(t, "the last errors", errs[200:].String(), "s.yaml:204:3: there are more errors than the limit of 200; the rest are not shown")
}

func TestReadSources(t *testing.T) {
	inFolder(t, "-- c.yaml --\napiVersion: sched-test/v1\nkind: Cluster\nnodes: {name: a}\nrules: {x: deny}\n-- v.yaml --\na: 1\n")
	stdin := strings.NewReader(`{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p"}}`)
	s, errs := scenario.ReadCluster([]string{"c.yaml", "-"}, stdin, scenario.Settings{})
	equal(t, "sources", errs.String()+outline([]*scenario.Scenario{s}), "scenario \"\" on \"\"\nnodes [a] live=true\nPod default/p live=true at <stdin>:1:1\nrule x deny\n")
	head, _ := scenario.Change{Stdin: stdin, Head: scenario.Manifests{Sources: []string{"-"}}}.Read()
	errs = head.Errs
	equal(t, "empty input", errs.String(), "standard input yields no object")
	head, _ = scenario.Change{Stdin: strings.NewReader("{apiVersion: v1, kind: Pod, metadata: {name: p}}"), Head: scenario.Manifests{Sources: []string{"-"}, Values: []string{"v.yaml"}}}.Read()
	errs = head.Errs
	equal(t, "unused values", errs.String(), "values files are for Helm charts, and there is none in -")
}

// TestAnyWordMayBeWrong replaces each word of a scenario in turn. Random bytes seldom get past the
// parser, and these reach the readers behind the schema.
func TestAnyWordMayBeWrong(t *testing.T) {
	text, err := os.ReadFile("testdata/every-key.yaml")
	if err != nil {
		t.Fatal(err)
	}
	inFolder(t, "")
	for _, line := range regexp.MustCompile(`(?m)^\w+:(?: .*|(?:\n  .*)+)`).FindAllString(string(text), -1)[2:] {
		for _, word := range regexp.MustCompile(`[\w./*-]*\w|\{[^{}]*\}`).FindAllStringIndex(line, -1) {
			for _, other := range []string{"", "{}", "[]", "-1", "x"} {
				loadAnything(t, "s.yaml", header+line[:word[0]]+other+line[word[1]:])
			}
		}
	}
}

// FuzzLoad checks that any file gives a scenario that can be used, or errors that have a place.
func FuzzLoad(f *testing.F) {
	everyKey, _ := os.ReadFile("testdata/every-key.yaml")
	f.Add(string(everyKey))
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range archives {
		archive, _ := txtar.ParseFile(path)
		f.Add(string(archive.Files[0].Data))
	}
	file := filepath.Join(f.TempDir(), "s.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "..") || absolutePath.MatchString(text) {
			t.Skip("it could name files outside the test's folder")
		}
		loadAnything(t, file, text)
	})
}

func loadAnything(t *testing.T, file, text string) {
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	scenarios, errs := format.Load(file)
	for _, e := range errs {
		if e.Pos.File == "" || strings.Contains(e.Message, "%!") && !strings.Contains(text, "%") {
			t.Errorf("badly formed error: %v", e)
		}
	}
	for _, step := range scenarios[0].Steps {
		if len(errs) == 0 && step.Action == nil {
			t.Errorf("%v: no action and no error", step.Pos)
		}
	}
}

var absolutePath = regexp.MustCompile(`(^|[^\w*.])/|\\`)

func BenchmarkLoad(b *testing.B) {
	const pod = "- {name: web%d, replicas: 3, requests: {cpu: 100m}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone}]}\n"
	for _, pods := range []int{1, 5000} {
		b.Run(fmt.Sprint(pods, " workloads"), func(b *testing.B) {
			var text strings.Builder
			for i := range pods {
				fmt.Fprintf(&text, pod, i)
			}
			inFolder(b, "-- s.yaml --\n"+header+"nodes: {name: n, count: 3}\nexpect: {pods: web0}\npods:\n"+text.String())
			for b.Loop() {
				mustLoad(b, "s.yaml")
			}
		})
	}
}
