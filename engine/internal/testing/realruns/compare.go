package realruns

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/search"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
	"github.com/schedtest/sched-test/engine/internal/testing/scenariotest"
)

// budget is well above the default. A search ends when it arrives, so only a miss spends it.
const budget = 20 * search.DefaultBudget

// Miss is something that really happened, and that the search does not reach.
type Miss struct {
	What string
	// Proved means that the search ran to its end, so a user could be told that this cannot happen.
	Proved bool
}

// MustReach fails the test for each miss.
func MustReach(t *testing.T, runs []Run) {
	endings, lows, missed := 0, 0, 0
	for _, run := range runs {
		misses := Misses(t, run, true)
		for _, miss := range misses {
			t.Errorf("seed %d: the search misses %s (exhaustive: %t)\n%s%+v", run.Seed, miss.What, miss.Proved, run.Scenario, run.Outcomes)
		}
		for _, outcome := range run.Outcomes {
			endings, lows = endings+1, lows+len(outcome.Fewest)
		}
		missed += min(len(misses), 1)
	}
	t.Logf("%d runs, with %d endings and %d lowest counts: %d runs have a miss", len(runs), endings, lows, missed)
}

// Misses searches for one run that has all the real endings, in turn. For each lowest count it
// searches for a run that goes as low, from where the real step began.
func Misses(t *testing.T, run Run, races bool) (misses []Miss) {
	last := len(run.Outcomes) - 1
	if whole := run.search(t, races, last, ""); whole.Counter == nil {
		for step := range last {
			if v := run.search(t, races, step, ""); v.Counter == nil {
				return []Miss{{fmt.Sprintf("the ending of step %d", step), v.Exhaustive}}
			}
		}
		misses = append(misses, Miss{fmt.Sprintf("the ending of step %d", last), whole.Exhaustive})
	}
	for step, outcome := range run.Outcomes {
		for _, app := range slices.Sorted(maps.Keys(outcome.Fewest)) {
			if v := run.search(t, races, step, app); v.Counter == nil {
				misses = append(misses, Miss{fmt.Sprintf("that %s fell to %d in step %d", app, outcome.Fewest[app], step), v.Exhaustive})
			}
		}
	}
	return misses
}

// search looks for the ending of a step or, given an app, for its lowest count in that step.
func (run Run) search(t *testing.T, races bool, step int, app string) search.Verdict {
	sc := scenariotest.Load(t, t.TempDir(), run.Scenario+run.expectations(step, app))
	// The start's expectations are only a way to write those of the step in question.
	if sc.Steps = sc.Steps[:step]; step > 0 {
		sc.Expect, sc.Steps[step-1].Expect = nil, sc.Expect
	}
	program, errs := steps.Compile(sc, nil)
	if len(errs) > 0 {
		t.Fatalf("seed %d: %v", run.Seed, errs)
	}
	plan := expect.NewPlan(program.Scenario, nil)
	arrives := func(w *sim.World) bool {
		switch {
		case w.Broken():
			return false
		case w.Step == step && app != "":
			return slices.ContainsFunc(plan.Failures(w, nil), func(f expect.Failure) bool { return strings.Contains(f.Message, "throughout this step") })
		case maps.Equal(endingOf(w), run.Outcomes[w.Step].Ending):
			return w.Step == step
		}
		w.Errors.Addf(w.StepPos(), "this run has left the real one, and ends here")
		return false
	}
	return search.Explore(t.Context(), program.Start(sim.Options{Watcher: plan.Watcher()}), arrives, search.Options{Budget: budget, Races: races})
}

// expectations name every node, so that the search tells them apart as the endings do.
func (run Run) expectations(step int, app string) string {
	var nodes []string
	for _, outcome := range run.Outcomes {
		for _, place := range slices.Sorted(maps.Keys(outcome.Ending)) {
			if _, node, _ := strings.Cut(place, " on "); place != Place(strings.Fields(place)[0], "") {
				nodes = append(nodes, node)
			}
		}
	}
	text := "expect:\n- {nodes: [" + strings.Join(append(nodes, "'*'"), ", ") + "], count: '>=0'}\n"
	if app != "" {
		text += fmt.Sprintf("- {pods: %s=%s, minRunning: %d}\n", AppLabel, app, run.Outcomes[step].Fewest[app]+1)
	}
	return text
}

func endingOf(w *sim.World) map[string]int {
	ending := map[string]int{}
	for _, p := range w.State.AllPods() {
		node := ""
		if !p.Pending() {
			node = w.State.Nodes[p.Node].Name
		}
		ending[Place(p.Template.Labels[AppLabel], node)]++
	}
	return ending
}
