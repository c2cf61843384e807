package sim_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/format"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
)

const autoscalingScenarios = "../../../testdata/autoscaling"

func loadAutoscaling(t testing.TB, file string) *scenario.Scenario {
	t.Helper()
	loaded, errs := format.Load(file)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	return loaded[0]
}

func parseAutoscaling(t testing.TB, text string) *scenario.Scenario {
	t.Helper()
	file := filepath.Join(t.TempDir(), "scenario.yaml")
	if err := os.WriteFile(file, []byte("apiVersion: sched-test/v1\nkind: Scenario\n"+text), 0o600); err != nil {
		t.Fatal(err)
	}
	return loadAutoscaling(t, file)
}

// playAutoscaling runs a scenario to its end, and gives the events of all steps.
func playAutoscaling(t testing.TB, sc *scenario.Scenario, options sim.Options) (*sim.World, []string) {
	t.Helper()
	program, errs := steps.Compile(sc, nil)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	w := program.Start(options)
	var events []string
	for w.RunStep(choice.First{}) {
		events = append(events, w.Events...)
	}
	if len(w.Errors) > 0 || w.Loop != nil {
		t.Fatal(w.Errors, w.Loop)
	}
	return w, events
}

// timeline notes every change with its time.
type timeline struct{ lines []string }

func (*timeline) Begin(*sim.World)                                {}
func (l *timeline) Clone() sim.Watcher                            { return &timeline{slices.Clone(l.lines)} }
func (*timeline) CountsRunning(*cluster.State, *cluster.Pod) bool { return true }
func (*timeline) AppendKey(key []byte) []byte                     { return key }

func (l *timeline) Observe(st *cluster.State, changes []cluster.Change) {
	for _, c := range changes {
		l.lines = append(l.lines, fmt.Sprintf("%s: change %d of %q on node %d", st.Now, c.Kind, c.Name, c.Node))
	}
}

// restless cuts waits into pieces. Each wait wakes the autoscalers, so they then skip no instant.
func restless(sc *scenario.Scenario, piece time.Duration) *scenario.Scenario {
	cut := *sc
	cut.Steps = nil
	for _, step := range sc.Steps {
		wait, ok := step.Action.(steps.Wait)
		if !ok {
			cut.Steps = append(cut.Steps, step)
			continue
		}
		for left := time.Duration(wait); left > 0; left -= piece {
			cut.Steps = append(cut.Steps, scenario.Step{Action: steps.Wait(min(left, piece))})
		}
	}
	return &cut
}

func checkSleepChangesNothing(t *testing.T, sc *scenario.Scenario) (changes int) {
	t.Helper()
	var asleep, awake timeline
	playAutoscaling(t, sc, sim.Options{Watcher: &asleep})
	playAutoscaling(t, restless(sc, 10*time.Second), sim.Options{Watcher: &awake})
	asleep.lines, awake.lines = append(asleep.lines, "the end"), append(awake.lines, "the end")
	for i := range min(len(asleep.lines), len(awake.lines)) {
		if asleep.lines[i] != awake.lines[i] {
			t.Fatalf("skipping idle time gives\n%s\nand running at every instant gives\n%s", asleep.lines[i], awake.lines[i])
		}
	}
	return len(awake.lines)
}

func TestSkippingIdleTimeChangesNothing(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(autoscalingScenarios, "*.yaml"))
	if len(files) == 0 {
		t.Fatal("no scenarios")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) { checkSleepChangesNothing(t, loadAutoscaling(t, file)) })
	}
	changes := 0
	const seeds = 40
	for seed := range uint64(seeds) {
		text := randomAutoscaling(rand.New(rand.NewPCG(seed, 0)))
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { changes += checkSleepChangesNothing(t, parseAutoscaling(t, text)) })
	}
	if changes < 100*seeds {
		t.Errorf("the random scenarios made only %d changes", changes)
	}
}

func hpaOf(name, behavior string) string {
	return fmt.Sprintf(`---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: %[1]s}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}
  minReplicas: 2
  maxReplicas: 30
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]
  %s
`, name, behavior)
}

func vpaOf(name, mode string) string {
	return fmt.Sprintf(`---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: %[1]s}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}
  updatePolicy: {updateMode: %s}
`, name, mode)
}

func budgetOf(name string) string {
	return fmt.Sprintf(`---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: %[1]s}
spec: {maxUnavailable: 1, selector: {matchLabels: {app: %[1]s}}}
`, name)
}

func randomAutoscaling(random *rand.Rand) string {
	var text strings.Builder
	fmt.Fprintf(&text, `nodes:
  - {name: small, zones: [a, b], autoscale: {min: 1, max: 5, bootTime: %ds}}
  - {name: large, cpu: 8, autoscale: {min: 0, max: 2}}
pods:
  - {name: agent, kind: DaemonSet, requests: {cpu: 100m}}
  - {name: web, replicas: 2, requests: {cpu: 700m}}
  - {name: api, replicas: 3, requests: {cpu: 500m, memory: 1Gi}}
steps:
`, 1+random.IntN(200))
	for range 12 {
		switch random.IntN(8) {
		case 0:
			fmt.Fprintf(&text, "  - patch: {hpa/web: {spec: {maxReplicas: %d}}}\n", 5+random.IntN(25))
		case 1:
			fmt.Fprintf(&text, "  - scale: {deployment/web: %d}\n", 1+random.IntN(20))
		case 2:
			fmt.Fprintf(&text, "  - %s: topology.kubernetes.io/zone=a\n", []string{"fail", "recover"}[random.IntN(2)])
		default:
			fmt.Fprintf(&text, "  - usage: {deployment/web: {cpu: %dm}, deployment/api: {cpu: %dm, each: {memory: %dMi}}}\n",
				random.IntN(12000), random.IntN(6000), random.IntN(4000))
		}
		fmt.Fprintf(&text, "  - wait: %ds\n", 1+random.IntN([]int{60, 600, 6000}[random.IntN(3)]))
	}
	rules := func() string {
		return fmt.Sprintf("{stabilizationWindowSeconds: %d, selectPolicy: %s, policies: [{type: Pods, value: %d, periodSeconds: %d}, {type: Percent, value: 30, periodSeconds: %d}]}",
			random.IntN(400), []string{"Min", "Max"}[random.IntN(2)], 1+random.IntN(4), 1+random.IntN(200), 1+random.IntN(200))
	}
	behavior := []string{"", "behavior: {scaleUp: " + rules() + ", scaleDown: " + rules() + "}"}[random.IntN(2)]
	mode := []string{"Recreate", "InPlaceOrRecreate"}[random.IntN(2)]
	return text.String() + hpaOf("web", behavior) + vpaOf("api", mode) + budgetOf("api")
}

func TestAutoscalersTellWhy(t *testing.T) {
	for file, wanted := range map[string][]string{
		"hpa-pending-pods": {
			"hpa web scales deployment/web from 4 to 8: cpu is 200% on 2 pods against a target of 50%, or 100% with 2 more, not ready or with no metrics, taken as idle, so ceil(4 × 100%/50%) = 8",
			"the ratio 1.040 is within the tolerance (0.9 to 1.1)",
		},
		"hpa-default-window":     {"one step goes no further than max(2 × 1, 4) = 4", "held by the 5m scale-down window, which has a recommendation of 10 until 5m15s"},
		"hpa-select-policy":      {"the scaleUp policy of 50% per 2m allows 6", "scaleDown is disabled"},
		"hpa-container-resource": {"hpa whole stays at 2: no request to measure cpu against (missing request for cpu in container proxy)"},
		"hpa-missing-metric":     {"no metrics for sessions, which the last `usage` of deployment/web leaves out"},
		"hpa-shared-selector":    {"hpa canary selects some of the same pods"},
		"hpa-bounds":             {"from 1 to 4: minReplicas is 4", "no metrics for cpu, since no `usage` step has named deployment/web"},
		"hpa-unscalable":         {"its target daemonset/agent is a DaemonSet, which cannot scale", "it targets a StatefulSet.apps, but web is a Deployment.apps"},
		"vpa-recreate":           {"cpu 587m for main (P90 511m + 15%)", "the cpu request 50m is below the lower bound", "pdb/frozen allows no eviction"},
		"vpa-min-replicas":       {"a controller with fewer than 2 pods"},
		"vpa-in-place":           {"vpa web resizes web-0", "from BestEffort to Burstable", "tight has no room"},
		"vpa-too-large":          {"only 1 of 2 pods are placed"},
		"pool-from-zero":         {"pool pool grows from 0 to 2 for 2 pending pods", "giant would not fit a new node, with its DaemonSets (Insufficient cpu)", "at its maximum of 3"},
		"pool-least-waste":       {"they would leave 12% of the new cpu and 50% of the new memory unused; in pool memory, 12% and 94%"},
		"pool-ignores-pods":      {"no pool grows for 1 pending pod with a priority below -10"},
		"pool-blockers": {
			"has no built-in controller", "safe-to-evict: false", "local storage in the volume tmp", "pdb/guarded has no eviction left",
			"is a system pod with no budget", "50% of cpu requested, not under 50%", "fits on no other node",
		},
	} {
		_, events := playAutoscaling(t, loadAutoscaling(t, filepath.Join(autoscalingScenarios, file+".yaml")), sim.Options{Record: true})
		transcript := strings.Join(events, "\n")
		for _, text := range wanted {
			if !strings.Contains(transcript, text) {
				t.Errorf("%s does not tell %q:\n%s", file, text, transcript)
			}
		}
	}
}

// week has four services with an HPA and two with a VPA, on a pool that reaches 20 nodes each noon.
func week(loadEvery time.Duration) string {
	var text, objects strings.Builder
	text.WriteString("nodes: {name: pool, count: 20, zones: [a, b, c], autoscale: {min: 3, max: 20}}\npods:\n")
	text.WriteString("  - {name: agent, kind: DaemonSet, requests: {cpu: 100m}}\n")
	for i := range 6 {
		name := fmt.Sprint("web-", i)
		if i < 4 {
			objects.WriteString(hpaOf(name, "") + budgetOf(name))
		} else {
			name = fmt.Sprint("api-", i)
			objects.WriteString(vpaOf(name, "Recreate") + budgetOf(name))
		}
		fmt.Fprintf(&text, "  - {name: %s, replicas: 6, requests: {cpu: 600m, memory: 1Gi}}\n", name)
	}
	text.WriteString("steps:\n")
	for at := time.Duration(0); at < 7*24*time.Hour; at += loadEvery {
		hour := int(at.Hours()) % 24
		busy := 12 - max(hour-12, 12-hour)
		fmt.Fprintf(&text, "  - usage: {deployment/web-*: {cpu: %dm}, deployment/api-*: {cpu: %dm, each: {memory: 800Mi}}}\n  - wait: %s\n",
			1000+950*busy, 1000+300*busy, loadEvery)
	}
	return text.String() + objects.String()
}

func TestTheBenchmarkedWeekKeepsAllThreeBusy(t *testing.T) {
	_, events := playAutoscaling(t, parseAutoscaling(t, week(time.Hour)), sim.Options{Record: true})
	transcript := strings.Join(events, "\n")
	for _, text := range []string{" scales ", " evicts ", " grows from ", " shrinks from 20 "} {
		if n := strings.Count(transcript, text); n < 7 {
			t.Errorf("%q is told %d times in a week", text, n)
		}
	}
}

func BenchmarkAutoscaledWeek(b *testing.B) {
	for _, load := range []struct {
		name  string
		every time.Duration
	}{{"hourly", time.Hour}, {"steady", 7 * 24 * time.Hour}} {
		b.Run(load.name, func(b *testing.B) {
			sc := parseAutoscaling(b, week(load.every))
			for b.Loop() {
				playAutoscaling(b, sc, sim.Options{Record: true})
			}
		})
	}
}
