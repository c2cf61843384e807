package whatif_test

import (
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
	"github.com/schedtest/sched-test/engine/internal/sim/whatif"
	"github.com/schedtest/sched-test/engine/internal/testing/scenariotest"
)

func start(t *testing.T, folder, text string) *sim.World {
	t.Helper()
	program, errs := steps.Compile(scenariotest.Load(t, folder, text), nil)
	if len(errs) > 0 {
		t.Fatalf("%v\n%s", errs, text)
	}
	return program.Start(sim.Options{})
}

func TestCountingRoomAgreesWithPlacingPods(t *testing.T) {
	folder, compared := scenariotest.Folder(t), 0
	for seed := range uint64(300) {
		text := scenariotest.Random(seed, scenariotest.Size{Nodes: 7, Workloads: 5, Replicas: 6, Steps: 3})
		for w := start(t, folder, text); w.RunStep(choice.First{}) && !w.Broken(); {
			for id, workload := range w.State.AllWorkloads() {
				limit := []int{3, 1000}[seed%2]
				more, stop, counted := whatif.CountRoom(w, id, limit)
				if !counted {
					continue
				}
				compared++
				if placed, why, _ := whatif.Fill(w.Unwatched(), []cluster.WorkloadID{id}, limit); more != placed || stop != why {
					t.Fatalf("seed %d, step %d, %s: counted %d (%s), placed %d (%s)\n%s", seed, w.Step, workload.Ref(), more, stop, placed, why, text)
				}
			}
		}
	}
	if compared < 300 {
		t.Errorf("only %d workloads were compared", compared)
	}
}

func TestAPodThatTheKubeletRejectsIsNoRoom(t *testing.T) {
	w := start(t, scenariotest.Folder(t), `
nodes: {name: a, cpu: 4, memory: 8Gi}
pods: {name: web, replicas: 0, labels: {kubernetes.io/os: windows}}
expect: {pods: web, total: 0}
`)
	w.RunStep(choice.First{})
	if more, stop := whatif.Headroom(w, []cluster.WorkloadID{0}, 5); more != 0 || !strings.Contains(stop, "rejected by the kubelet of a") {
		t.Errorf("room for %d: %s", more, stop)
	}
}
