package search

import (
	"testing"

	"github.com/schedtest/sched-test/engine/internal/sim"
)

func TestTheSampleHasWholeRunsThoughTheBudgetIsSpent(t *testing.T) {
	t.Parallel()
	r := newSubject(t, t.TempDir(), "nodes: {name: node, count: 9}\npods: [{name: a, replicas: 9}, {name: b, replicas: 9}]")
	e := newExplorer(t.Context(), r.start(), func(*sim.World) bool { return false }, Options{})
	e.minRuns = minRuns
	if e.searchTies(1); e.runs != minRuns {
		t.Errorf("it made %d whole runs", e.runs)
	}
}
