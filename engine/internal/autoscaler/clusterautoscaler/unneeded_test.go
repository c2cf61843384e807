package clusterautoscaler_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/clusterautoscaler"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/format"
	"github.com/schedtest/sched-test/engine/internal/loop"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
)

func shrinkingPool(random *rand.Rand) string {
	const apps = 12
	var text strings.Builder
	text.WriteString(`apiVersion: sched-test/v1
kind: Scenario
nodes: {name: pool, zones: [a, b, c], cpu: 4, memory: 8Gi, autoscale: {min: 1, max: 25}}
manifests: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: expendable}, value: -100}]
pods:
  - {name: agent, kind: DaemonSet, requests: {cpu: 100m}}
`)
	for i := range apps {
		avoids := func(key, app string) string {
			return fmt.Sprintf("affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: %s, labelSelector: {matchLabels: {app: %s}}}]}}", key, app)
		}
		more := []string{
			"", "", "priorityClassName: expendable", "nodeSelector: {topology.kubernetes.io/zone: a}", "namespace: kube-system",
			avoids("kubernetes.io/hostname", fmt.Sprint("app", i)), avoids("kubernetes.io/hostname", "app0"), avoids("topology.kubernetes.io/zone", fmt.Sprint("app", i)),
		}[random.IntN(8)]
		fmt.Fprintf(&text, "  - {name: app%d, replicas: %d, requests: {cpu: %dm, memory: %dMi}, %s}\n", i, 3+random.IntN(5), 100+random.IntN(1500), 100+random.IntN(3000), more)
	}
	text.WriteString("steps:\n  - wait: 10m\n")
	for range 25 {
		switch app := random.IntN(apps); random.IntN(8) {
		case 0:
			fmt.Fprintf(&text, "  - apply: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, spec: {maxUnavailable: %d, selector: {matchLabels: {app: app%d}}}}\n", random.IntN(2), app)
		case 1, 2:
			fmt.Fprintf(&text, "  - wait: %dm\n", 1+random.IntN(25))
		default:
			fmt.Fprintf(&text, "  - scale: {app%d: %d}\n", app, 1+random.IntN(3))
		}
	}
	return text.String()
}

func start(t *testing.T, text string) *sim.World {
	t.Helper()
	file := filepath.Join(t.TempDir(), "scenario.yaml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	scenarios, errs := format.Load(file)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	program, errs := steps.Compile(scenarios[0], nil)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	return program.Start(sim.Options{})
}

// lastNode takes the last node by name, so that the planner tries other orders.
type lastNode struct{ choice.First }

func (lastNode) Canonical() bool { return false }

func (lastNode) Node(st *cluster.State, _ choice.Tie, tied []cluster.NodeID) cluster.NodeID {
	st.SortNodes(tied)
	return tied[len(tied)-1]
}

func TestUnneededNodesEqualThoseFoundAfreshOnAClone(t *testing.T) {
	compared := 0
	for seed := range uint64(30) {
		w := start(t, shrinkingPool(rand.New(rand.NewPCG(seed, 0))))
		for w.RunStep(choice.First{}) {
			l := loop.Find[*clusterautoscaler.Loop](w.Loops)
			for _, ch := range []choice.Chooser{choice.First{}, lastNode{}} {
				got, rearranged := l.Unneeded(ch)
				if want, _ := l.Plain().Unneeded(ch); !slices.Equal(got, want) {
					t.Fatalf("seed %d, at %s: the unneeded nodes are %v, want %v", seed, w.State.Now, got, want)
				}
				if rearranged {
					compared += len(got)
				}
			}
		}
		if len(w.Errors) > 0 {
			t.Fatal(w.Errors)
		}
	}
	if compared < 1000 {
		t.Errorf("only %d unneeded nodes were found without a clone", compared)
	}
}
