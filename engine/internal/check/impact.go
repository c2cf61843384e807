package check

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/runner"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// impactOf compares the cluster with and without the change.
func impactOf(before, after *sim.World) *runner.Impact {
	was, now := totalsOf(before), totalsOf(after)
	impact := &runner.Impact{Pods: now.Pods - was.Pods, MilliCPU: now.MilliCPU - was.MilliCPU, Memory: now.Memory - was.Memory, Nodes: now.Nodes - was.Nodes}
	// Nodes with no price cancel out, as long as both sides have the same.
	if old, cost := before.Cost(), after.Cost(); slices.Equal(old.Unpriced, cost.Unpriced) && len(cost.Unpriced) < max(was.Nodes, now.Nodes) {
		impact.CostPerMonth, impact.Estimated = new((cost.Total - old.Total).PerMonth()), old.Estimated || cost.Estimated
	}
	return impact
}

// totalsOf counts Pending pods too, since they are what the manifests ask for.
func totalsOf(w *sim.World) runner.Impact {
	totals := runner.Impact{Nodes: w.State.NodeCount()}
	for _, p := range w.State.AllPods() {
		if !p.Terminating {
			totals.Pods++
			totals.MilliCPU += p.Template.Requests.Of(corev1.ResourceCPU)
			totals.Memory += p.Template.Requests.Of(corev1.ResourceMemory)
		}
	}
	return totals
}
