package sim

import (
	"time"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/karpenter"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

// webhooks are the autoscalers of no cluster, which only validate objects.
var webhooks = newPeriodic(host{&World{}})

// ValidateAutoscaler checks what admission does not know of an autoscaler's object.
func ValidateAutoscaler(o *api.Object) (errs diag.List) {
	for _, l := range webhooks {
		if v, ok := l.(autoscaler.Validator); ok {
			errs = append(errs, v.Validate(o)...)
		}
	}
	return errs
}

// bootTime is how long the nodes take that an item lets an autoscaler add, if it does.
func bootTime(item scenario.Item) (d time.Duration, addsNodes bool) {
	if item.Nodes != nil && item.Nodes.Autoscale != nil {
		return item.Nodes.Autoscale.BootTime, true
	}
	return karpenter.BootTime, karpenter.IsNodePool(item.Object)
}

// GrowthTime is what it takes the slowest pool among some items to notice a pod and boot a node.
func GrowthTime(items []scenario.Item) (longest time.Duration) {
	for _, item := range items {
		if boot, addsNodes := bootTime(item); addsNodes {
			longest = max(longest, boot+time.Minute)
		}
	}
	return longest
}

// AddsNodes tells whether an item lets an autoscaler add nodes.
func AddsNodes(item scenario.Item) bool {
	_, adds := bootTime(item)
	return adds
}

// ExplainPools says why each pool with `autoscale` does not grow, and why it keeps its nodes.
func (w *World) ExplainPools() []string { return w.Autoscalers.ExplainNodes() }

// WhyNoNode says why no node is added for the first Pending pod of a workload.
func (w *World) WhyNoNode(id cluster.WorkloadID) []string {
	pending := w.State.PendingUnder(id)
	if len(pending) == 0 {
		return nil
	}
	w.State.SortPods(pending)
	return w.WhyNoNodeFor(pending[0])
}

// WhyNoNodeFor is the same for one Pending pod.
func (w *World) WhyNoNodeFor(pod cluster.PodID) (why []string) {
	for _, l := range w.Loops {
		if explainer, ok := l.(autoscaler.PodExplainer); ok {
			if line := explainer.WhyNoNode(pod); line != "" {
				why = append(why, line)
			}
		}
	}
	return why
}
