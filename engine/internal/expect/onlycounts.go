package expect

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// countKeys are the checks of pods that cannot tell where a pod is, or in which order pods came and went.
var countKeys = []string{"running", "pending", "total", "evicted", "preempted"}

// OnlyCounts reports whether the verdict depends only on how many pods of each workload there are.
func (p *Plan) OnlyCounts() bool {
	return !slices.ContainsFunc(slices.Concat(p.steps...), func(e *scenario.Expectation) bool {
		about, ok := e.Check.(*pods)
		return !ok || slices.ContainsFunc(about.checks, func(c keyedCheck) bool { return !slices.Contains(countKeys, c.key) }) ||
			slices.ContainsFunc(slices.Concat(e.Pods, e.Except), func(t selector.Term) bool { return t.Labels != nil && cluster.ReadsBoundLabels(t.Labels) })
	})
}

// Counts takes every workload to count.
func (*Plan) Counts(*sim.World, cluster.WorkloadID) bool { return true }
