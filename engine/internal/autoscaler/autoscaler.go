// Package autoscaler runs autoscalers on the virtual clock, and holds what they share.
//
// Each is a loop with a fixed period. A loop that has nothing to do works out the first of its
// instants at which that could change by time alone, and sleeps until then or until the cluster
// changes. The outcome is the same as if it had run at every one.
//
// To add one, implement Loop in a package below this one, with whichever of the other interfaces
// here apply, and list it in sim/loops.go.
package autoscaler

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/usage"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/instancetype"
	"github.com/schedtest/sched-test/engine/internal/loop"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
)

// Loop is an autoscaler.
type Loop interface {
	loop.Periodic
	// Follow takes note of objects that came, changed or went. It is called outside waits too.
	Follow()
	// Passes is about how often the last Sync visited each node and pod, for the search's budget.
	Passes() int64
	// Conclude ends a wait with events that say why it does no more.
	Conclude()
	// Unsimulated says, a sentence each, which settings of an object it does not follow.
	Unsimulated(st *cluster.State, o *api.Object) []string
}

// Validator is a Loop with an admission webhook for its own kinds. It is used with no cluster.
type Validator interface {
	Validate(o *api.Object) diag.List
}

// Admitter is a Loop whose webhook also looks at the cluster, just before an object is stored.
type Admitter interface {
	Admit(o *api.Object) diag.List
}

// MetricsAdapter is a Loop that serves the external metrics of the HPAs that it owns.
type MetricsAdapter interface {
	// ExternalMetric is in thousandths. served is false for an HPA that is not its own.
	ExternalMetric(hpa api.Key, target cluster.WorkloadID, name string) (value int64, known, served bool)
}

// Selective is a Loop that follows some objects of its custom kinds, and leaves others unsimulated.
type Selective interface {
	Simulates(o *api.Object) bool
}

// WorkloadAutoscaler is a Loop whose objects each target a workload.
type WorkloadAutoscaler interface {
	Kinds() []schema.GroupKind
	// Target finds the workload of an object of those kinds, or gives cluster.NoWorkload and why.
	Target(st *cluster.State, o *api.Object) (workload cluster.WorkloadID, why string)
	// Explain says what it makes of a topmost workload now, with its arithmetic.
	Explain(w *cluster.Workload) []string
}

// VerticalAutoscaler is a Loop that sets pods' resources.
type VerticalAutoscaler interface {
	// Adjust gives the template that a new pod of a workload gets.
	Adjust(owner cluster.WorkloadID, t *cluster.Template) *cluster.Template
	// Recommended is the target for a workload, summed over the containers that have one. It
	// lacks a resource of which there are no samples.
	Recommended(workload cluster.WorkloadID) (corev1.ResourceList, bool)
}

// NodeAutoscaler is a Loop that adds and removes nodes.
type NodeAutoscaler interface {
	// NextBoot is when a node that it has asked for next joins, or cluster.Never.
	NextBoot() time.Duration
	// Boot adds the nodes that are due, before any autoscaler looks at that instant.
	Boot()
	// ExplainNodes says why it adds no node for the pending pods, and why it keeps its nodes.
	ExplainNodes() []string
}

// PodExplainer is a node autoscaler that can speak of one pod.
type PodExplainer interface {
	// WhyNoNode says why it adds no node for a Pending pod, or nothing.
	WhyNoNode(pod cluster.PodID) string
}

// Host is the cluster that autoscalers act on. It settles between calls of Sync, not within one.
type Host interface {
	loop.Host
	Usage() *usage.Store
	// InstanceTypes are those that the scenario lists, or nil.
	InstanceTypes() []*instancetype.Type
	// ConsolidatesOnlyAtLimits means that Karpenter consolidates only while a NodePool is over a limit, or one leaves a pod with no node.
	ConsolidatesOnlyAtLimits() bool
	Scale(workload cluster.WorkloadID, replicas int32)
	// Evict asks the eviction API, and gives its refusal if there is one.
	Evict(pod cluster.PodID) (refusal string)
	// Resize gives a running pod other resources, unless a quota refuses them.
	Resize(pod cluster.PodID, to *cluster.Template) (refusal string)
	// AddNode adds a node, with the volume drivers and static pods of the one that it is like.
	AddNode(node *cluster.NodeSpec, like string)
	UpdateNode(node *cluster.NodeSpec)
	RemoveNode(node cluster.NodeID)

	// The rest take a state, which may be a clone on which something is being tried.

	// Queued tells whether a scheduler is trying to place a pending pod.
	Queued(st *cluster.State, pod cluster.PodID) bool
	Fits(st *cluster.State, pod cluster.PodID, node cluster.NodeID) bool
	// Assume puts a pod on a node that it Fits, with the devices that it claims.
	Assume(st *cluster.State, pod cluster.PodID, node cluster.NodeID)
	// Rearrange is a cheaper way than a clone to try pods on nodes. For some pods it gives nil.
	Rearrange(st *cluster.State, pods []cluster.PodID) *scheduler.Rearrangement
	// Misfit gives the scheduler's reasons why a pod does not fit a node.
	Misfit(st *cluster.State, pod cluster.PodID, node cluster.NodeID) string
	// TryNode is AddNode on a clone. The node has the pods that DaemonSets would run there.
	TryNode(clone *cluster.State, node *cluster.NodeSpec, like string) cluster.NodeID
}

// Polling is embedded in a Loop that reads the cluster when it syncs, and follows neither the journal nor the clock.
type Polling struct{}

// Observe implements loop.Loop.
func (Polling) Observe(*cluster.Change) {}

// AdvanceTo implements loop.Loop.
func (Polling) AdvanceTo(time.Duration) {}

// ByKey indexes what a loop remembers of some objects, for its Follow. It gives nil if those are
// still the current ones.
func ByKey[T any](remembered []T, objectOf func(T) *api.Object, current []*api.Object) map[api.Key]T {
	if slices.EqualFunc(remembered, current, func(r T, o *api.Object) bool { return objectOf(r) == o }) {
		return nil
	}
	known := make(map[api.Key]T, len(remembered))
	for _, r := range remembered {
		known[objectOf(r).Key] = r
	}
	return known
}

// RoundUp is the first multiple of period at or after t.
func RoundUp(t, period time.Duration) time.Duration {
	if t > cluster.Never-period {
		return cluster.Never
	}
	return (max(t, 0) + period - 1) / period * period
}
