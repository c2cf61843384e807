package search

import (
	"fmt"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/sim"
)

func TestTheSampleHasWholeRunsThoughTheBudgetIsSpent(t *testing.T) {
	t.Parallel()
	r := newSubject(t, t.TempDir(), "nodes: {name: node, count: 9}\npods: [{name: a, replicas: 9}, {name: b, replicas: 9}]")
	for overdraft, want := range map[int64]int{unbounded: minRuns, 2: 0} {
		e := newExplorer(t.Context(), r.start(), func(*sim.World) bool { return false }, Options{})
		e.minRuns, e.overdraft = minRuns, overdraft
		if e.searchTies(1); e.runs != want {
			t.Errorf("with an overdraft of %d it made %d whole runs", overdraft, e.runs)
		}
	}
}

func TestTheOverdraftStartsNoRunThatItCannotFinish(t *testing.T) {
	t.Parallel()
	r := newSubject(t, t.TempDir(), "nodes: {name: node, count: 9}\npods: [{name: a, replicas: 9}, {name: b, replicas: 9}]")
	e := newExplorer(t.Context(), r.start(), func(*sim.World) bool { return false }, Options{})
	e.minRuns, e.overdraft = 1, unbounded
	e.sample(1)
	e.minRuns, e.overdraft = minRuns, e.work+e.runWork/2
	spent := e.work
	if e.sample(1); e.runs != 1 || e.work != spent {
		t.Errorf("it made %d whole runs, and spent %d more after the first", e.runs, e.work-spent)
	}
}

func TestProgressTellsRunsAndBudget(t *testing.T) {
	t.Parallel()
	r := newSubject(t, t.TempDir(), unlikeCrowd())
	var told []string
	verdict := Explore(t.Context(), r.start(), r.breaks, Options{Budget: 2000, Progress: func(status string) { told = append(told, status) }})
	var runs, percent int
	if _, err := fmt.Sscanf(told[len(told)-1], "searching ties, %d runs, %d%% of the budget", &runs, &percent); err != nil ||
		told[0] != "searching ties, 0 runs, 0% of the budget" || runs < verdict.Runs-1 || percent < 90 {
		t.Errorf("of %d runs it told %q, and at last %q", verdict.Runs, told[0], told[len(told)-1])
	}
}
