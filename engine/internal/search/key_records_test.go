package search

import (
	"slices"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/testing/scenariotest"
)

// staleKeys counts the states of some runs in which a keyer that has seen all those before gives
// another key than one that has seen none. tamper comes before each key.
func staleKeys(t *testing.T, tamper func(*records, *sim.World)) (stale int) {
	folder := scenariotest.Folder(t)
	for seed := range *scenarios / 20 {
		r := newSubject(t, folder, scenariotest.Random(*firstSeed+seed, smallSize))
		kept, start, ch := newKeyer(r.program, Options{}), r.start(), &odometer{}
		for runs := 0; runs < 3 && (runs == 0 || ch.turn()); runs++ {
			for w := start.Clone(); !w.Over(); {
				w.Advance(ch)
				fresh := newKeyer(r.program, Options{})
				kept.world, fresh.world = w, w
				tamper(&kept.last, w)
				stale += int(bit(kept.state(nil) != fresh.state(nil)))
			}
		}
	}
	return stale
}

func TestAKeyDoesNotDependOnTheWorldsKeyedBefore(t *testing.T) {
	t.Parallel()
	if stale := staleKeys(t, func(*records, *sim.World) {}); stale > 0 {
		t.Errorf("%d keys are stale", stale)
	}
	for name, overlook := range map[string]func(*records, *sim.World){
		"a pod's readiness and its place on a drain's list": func(last *records, w *sim.World) {
			for id := range min(len(last.pods), len(w.State.Pods)) {
				last.pods[id].Ready, last.pods[id].Listed = w.State.Pods[id].Ready, w.State.Pods[id].Listed
			}
		},
		"a workload's children": func(last *records, w *sim.World) {
			for id := range min(len(last.workloads), len(w.State.Workloads)) {
				last.workloads[id].Children = slices.Clone(w.State.Workloads[id].Children)
			}
		},
	} {
		if staleKeys(t, overlook) == 0 {
			t.Errorf("overlooking %s goes unnoticed", name)
		}
	}
}
