package search

import (
	"flag"
	"fmt"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/testing/scenariotest"
)

var boundsScenarios = flag.Uint64("bounds-scenarios", 500, "how many random scenarios of each sort the test of the bounds makes")

func (r subject) breaks(w *sim.World) bool { return !r.plan.Holds(w, nil) }

func (r subject) prove(breaks func(*sim.World) bool, insight Insight, overlooked Obstacle) Proof {
	p := &prover{explorer: newExplorer(r.t.Context(), r.start(), breaks, Options{}), insight: insight, limit: unbounded, overlooked: overlooked}
	return p.prove(true)
}

// someRunBreaks asks up to so many runs with no reduction, and then the search.
func (r subject) someRunBreaks(breaks func(*sim.World) bool, races bool) bool {
	ch := &odometer{}
	for range *maxRuns / 4 {
		for w := r.start(); w.RunStep(ch); {
			if w.Broken() || breaks(w) {
				return true
			}
		}
		if !ch.turn() {
			break
		}
	}
	return Explore(r.t.Context(), r.start(), breaks, Options{Budget: 500}).Counter != nil ||
		races && Explore(r.t.Context(), r.start(), breaks, Options{Races: true, Budget: 1000}).Counter != nil
}

// stageOf is the step, and the nodes that have been lost.
func stageOf(w *sim.World) string {
	stage := fmt.Sprint(w.Step, w.Picked)
	for _, n := range w.State.Nodes {
		stage += fmt.Sprint(n.Gone, n.Failed, n.Object.Spec.Unschedulable)
	}
	return stage
}

// countsDiffer breaks a run in which some workload has other counts than in the first that lost the same nodes.
func countsDiffer() func(*sim.World) bool {
	first := map[string]string{}
	return func(w *sim.World) bool {
		st := w.State
		where, counts := stageOf(w), map[string][3]uint64{}
		for _, p := range st.AllPods() {
			name := st.Workloads[st.Top(p.Owner)].Name
			if c := counts[name]; !p.Terminating {
				counts[name] = [3]uint64{c[0] + 1, c[1] + bit(p.Running()), c[2] + bit(p.Pending())}
			}
		}
		seen := fmt.Sprint(counts, len(w.Blocked()))
		if _, known := first[where]; !known {
			first[where] = seen
		}
		return first[where] != seen
	}
}

func TestWhatBoundsProveNoRunBreaks(t *testing.T) {
	t.Parallel()
	for name, generate := range map[string]func(uint64) string{
		"tight": scenariotest.Tight,
		"any": func(seed uint64) string {
			return scenariotest.Random(seed, scenariotest.Size{Nodes: 6, Workloads: 2, Replicas: 2, Steps: 2, Races: true})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := scenariotest.Folder(t)
			var verdicts, counts uint64
			for seed := *firstSeed; seed < *firstSeed+*boundsScenarios; seed++ {
				text := generate(seed)
				r := newSubject(t, folder, text)
				if proof := r.prove(r.breaks, r.plan, ""); proof.Ties && r.plan.AllowsBounds() {
					if verdicts++; r.someRunBreaks(r.breaks, proof.Races) {
						t.Errorf("seed %d is proved by bounds (%+v), but some run breaks it\n%s", seed, proof, text)
					}
				}
				if proof := r.prove(func(*sim.World) bool { return false }, fixedReading(choice.ReadsCounts), ""); proof.Ties {
					if counts++; r.someRunBreaks(countsDiffer(), proof.Races) {
						t.Errorf("seed %d has the same counts in all runs by bounds (%+v), but they differ\n%s", seed, proof, text)
					}
				}
			}
			t.Logf("bounds proved the verdict of %d, and the counts of %d", verdicts, counts)
			if verdicts == 0 || verdicts+counts < *boundsScenarios/12 {
				t.Error("too few to show anything")
			}
		})
	}
}

func TestBoundsProveACrowdThatNoSearchCould(t *testing.T) {
	t.Parallel()
	scenario := func(nodes int) string {
		text := fmt.Sprintf("nodes: {name: node, count: %d, cpu: 4}\nexpect: {pods: '*'}\npods:\n", nodes)
		for i := range 40 {
			text += fmt.Sprintf("  - {name: w%d, replicas: 2, requests: {cpu: %dm}}\n", i, 500+10*i)
		}
		return text
	}
	// The others ask for 54.7 CPUs, and each 3.11 of them can close one node to the largest pod.
	for nodes, want := range map[int]Proof{17: {Obstacle: noRoom}, 18: {Ties: true, Races: true}} {
		r := newSubject(t, t.TempDir(), scenario(nodes))
		if got := Prove(t.Context(), r.start(), r.breaks, r.plan, Options{Races: true}); got != want {
			t.Errorf("on %d nodes: %+v", nodes, got)
		}
	}
}

func TestBoundsKeepToTheBudget(t *testing.T) {
	t.Parallel()
	r := newSubject(t, t.TempDir(), "nodes: {name: node, count: 40}\npods: {name: a, replicas: 2}\nsteps: {drain: {any: node}, expect: {pods: a}}")
	for budget, want := range map[int]Proof{2: {Obstacle: overBudget}, 0: {Ties: true}} {
		if got := Prove(t.Context(), r.start(), r.breaks, r.plan, Options{Budget: budget}); got != want {
			t.Errorf("with a budget of %d: %+v", budget, got)
		}
	}
}
