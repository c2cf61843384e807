package sim

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/clusterautoscaler"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/karpenter"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// AutoscaledPools lists the pools with `autoscale`, in the order written.
func (w *World) AutoscaledPools() (pools []*clusterautoscaler.Pool) {
	for _, item := range w.Program.Items {
		if item.Nodes == nil {
			continue
		}
		if pool := w.ClusterAutoscaler().Pool(item.Nodes.Name); pool != nil && !slices.Contains(pools, pool) {
			pools = append(pools, pool)
		}
	}
	return pools
}

// ClusterAutoscaler is the loop that sizes the pools with `autoscale`.
func (w *World) ClusterAutoscaler() *clusterautoscaler.Loop {
	return loop.Find[*clusterautoscaler.Loop](w.Loops)
}

// Karpenter is the loop that runs the NodePools.
func (w *World) Karpenter() *karpenter.Loop { return loop.Find[*karpenter.Loop](w.Loops) }

// LargestNewNode is the most of a resource that a node has which an autoscaler could add. unknown
// means that an instance type which is not known here might have the amount that is wanted.
func (w *World) LargestNewNode(name corev1.ResourceName, wanted int64) (most int64, unknown bool) {
	most, unknown = w.Karpenter().Largest(name, wanted)
	for _, pool := range w.AutoscaledPools() {
		for _, shape := range pool.Shapes {
			most = max(most, shape.Allocatable.Of(name))
		}
	}
	return most, unknown
}
