package sim_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
	"github.com/schedtest/sched-test/engine/internal/testing/scenariotest"
)

const randomScenarios = 400

var randomSize = scenariotest.Size{Nodes: 7, Workloads: 5, Replicas: 6, Steps: 6}

// dice breaks ties at random, the same way for the same seed.
type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 2))} }

func (dice) Canonical() bool { return false }

func (d dice) Node(st *cluster.State, _ choice.Tie, tied []cluster.NodeID) cluster.NodeID {
	st.SortNodes(tied)
	return tied[d.IntN(len(tied))]
}

func (d dice) Pod(st *cluster.State, _ choice.Tie, tied []cluster.PodID) cluster.PodID {
	st.SortPods(tied)
	return tied[d.IntN(len(tied))]
}

func (d dice) Option(_ choice.Tie, names []string) int { return d.IntN(len(names)) }

func start(t *testing.T, folder, text string) *sim.World {
	t.Helper()
	program, errs := steps.Compile(scenariotest.Load(t, folder, text), nil)
	if len(errs) > 0 {
		t.Fatalf("%s\n%s", errs, text)
	}
	return program.Start(sim.Options{Record: true})
}

// eachTransition plays random scenarios with random ties, and checks the world before and after every transition.
func eachTransition(t *testing.T, check func(before, after *sim.World, settled bool) error) {
	folder := scenariotest.Folder(t)
	for seed := range uint64(randomScenarios) {
		text := scenariotest.Random(seed, randomSize)
		for w, ch := start(t, folder, text), newDice(seed); !w.Over(); {
			before := w.Clone()
			if settled := w.Advance(ch); len(w.Errors) == 0 {
				if err := check(before, w, settled); err != nil {
					t.Fatalf("seed %d, step %d: %v\n%s", seed, w.Step, err, text)
				}
			}
		}
	}
}

func TestNoNodeIsOvercommitted(t *testing.T) {
	full := 0
	eachTransition(t, func(_, w *sim.World, _ bool) error {
		for _, n := range w.State.AllNodes() {
			if n.Requested.CPU > n.Allocatable.CPU {
				return fmt.Errorf("%s holds %dm of %dm", n.Name, n.Requested.CPU, n.Allocatable.CPU)
			}
			if n.Requested.CPU == n.Allocatable.CPU {
				full++
			}
		}
		return nil
	})
	if full == 0 {
		t.Error("no node was ever full")
	}
}

func draining(w *sim.World) bool {
	f := w.Footprint()
	return f.MayBlock && !f.MayRoll
}

func TestNoDrainBreaksABudget(t *testing.T) {
	guarded := 0
	eachTransition(t, func(before, w *sim.World, _ bool) error {
		told := w.Events[min(len(before.Events), len(w.Events)):]
		if !draining(w) || !slices.ContainsFunc(told, func(event string) bool { return strings.HasSuffix(event, ": drain") }) {
			return nil
		}
		for _, o := range w.State.Objects(cluster.DisruptionBudgets) {
			was, is := before.State.BudgetStatus(before.State.Budget(o)), w.State.BudgetStatus(w.State.Budget(o))
			if is.Healthy < was.Healthy {
				if guarded++; is.Healthy < was.Desired {
					return fmt.Errorf("the drain left %d healthy of %d, where %d are needed", is.Healthy, was.Healthy, was.Desired)
				}
			}
		}
		return nil
	})
	if guarded < 20 {
		t.Errorf("only %d passes of a drain met a budget", guarded)
	}
}

func TestIndexesEqualARecount(t *testing.T) {
	eachTransition(t, func(_, w *sim.World, _ bool) error {
		st := w.State
		kept, recounted := map[string]int64{}, map[string]int64{}
		for id, p := range st.AllPods() {
			recounted[fmt.Sprint("owner of ", id, p.Owner)]++
			recounted[fmt.Sprint("template of ", id, p.Template.ID)]++
			if p.Pending() {
				recounted[fmt.Sprint("queued ", id)]++
			} else {
				recounted[fmt.Sprint("node of ", id, p.Node)]++
				recounted[fmt.Sprint("pods on ", p.Node)]++
				recounted[fmt.Sprint("cpu on ", p.Node)] += p.Template.Requests.CPU
				recounted[fmt.Sprint("assumed on ", p.Node)] += p.Template.AssumedMemory
			}
			if !p.Terminating {
				recounted[fmt.Sprint("active ", p.Owner)]++
			}
			if p.Running() {
				recounted[fmt.Sprint("running ", p.Owner)]++
			}
		}
		for node, n := range st.AllNodes() {
			kept[fmt.Sprint("pods on ", node)], kept[fmt.Sprint("cpu on ", node)], kept[fmt.Sprint("assumed on ", node)] = n.PodCount, n.Requested.CPU, n.AssumedMemory
			for id := range st.PodsOn(node) {
				kept[fmt.Sprint("node of ", id, node)]++
			}
		}
		for owner, workload := range st.Workloads {
			kept[fmt.Sprint("active ", owner)], kept[fmt.Sprint("running ", owner)] = int64(workload.Active), int64(workload.Running)
			for id := range st.PodsOf(cluster.WorkloadID(owner)) {
				kept[fmt.Sprint("owner of ", id, owner)]++
			}
		}
		for _, template := range st.Templates() {
			for id := range st.PodsWith(template) {
				kept[fmt.Sprint("template of ", id, template.ID)]++
			}
		}
		for id := range w.Queue() {
			kept[fmt.Sprint("queued ", id)]++
		}
		for _, counts := range []map[string]int64{kept, recounted} {
			for what := range counts {
				if kept[what] != recounted[what] {
					return fmt.Errorf("%s: kept %d, recounted %d", what, kept[what], recounted[what])
				}
			}
		}
		return nil
	})
}

func TestNoPodWaitsWhereItWouldFit(t *testing.T) {
	pending := 0
	eachTransition(t, func(_, w *sim.World, settled bool) error {
		if !settled || w.Loop != nil {
			return nil
		}
		for id := range w.Queue() {
			outcome := w.Scheduler.Schedule(w.State, id, choice.First{})
			if pending++; outcome.Node != cluster.NoNode {
				return fmt.Errorf("%s is left Pending, though it fits", w.State.Pods[id].Name)
			}
		}
		return nil
	})
	if pending == 0 {
		t.Error("no pod was ever Pending")
	}
}

func describe(w *sim.World) string {
	var lines []string
	for id, p := range w.State.AllPods() {
		if p.Pending() {
			lines = append(lines, p.Name+": "+w.Scheduler.Message(w.State, id))
		} else {
			lines = append(lines, fmt.Sprint(p.Name, " on ", w.State.Nodes[p.Node].Name, p.Running()))
		}
	}
	slices.Sort(lines)
	return fmt.Sprintln(w.State.Now, lines, w.Events, w.Blocked(), w.Errors)
}

// The second run goes on in a new clone after every transition, while the world it left takes
// other picks, so it also shows that clones share nothing that changes.
func TestTwoRunsGiveTheSameBytes(t *testing.T) {
	folder := scenariotest.Folder(t)
	for seed := range uint64(randomScenarios) {
		text := scenariotest.Random(seed, randomSize)
		var first, second string
		for w := start(t, folder, text); w.RunStep(choice.First{}); {
			first += describe(w)
		}
		for w := start(t, folder, text); !w.Over(); {
			left := w
			w = w.Clone()
			left.Advance(newDice(seed))
			if w.Advance(choice.First{}) {
				second += describe(w)
			}
		}
		if first != second {
			t.Fatalf("seed %d:\n%s\nthen:\n%s\n%s", seed, first, second, text)
		}
	}
}
