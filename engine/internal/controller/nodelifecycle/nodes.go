package nodelifecycle

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/kubelet"
)

// PutNode adds or updates a node, with the taint that goes with a cordon.
func PutNode(st *cluster.State, spec *cluster.NodeSpec) cluster.NodeID {
	cordon := func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnschedulable }
	if cordoned := spec.Object.Spec.Unschedulable; cordoned != slices.ContainsFunc(spec.Object.Spec.Taints, cordon) {
		node := *spec.Object
		if node.Spec.Taints = slices.DeleteFunc(slices.Clone(node.Spec.Taints), cordon); cordoned {
			node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
		}
		spec = spec.With(&node)
	}
	return st.PutNode(spec)
}

// EditNode lets edit change a copy of a node's labels, taints, cordon and conditions.
func EditNode(st *cluster.State, id cluster.NodeID, edit func(*corev1.Node)) {
	PutNode(st, edited(*st.Nodes[id].NodeSpec, edit))
}

func edited(spec cluster.NodeSpec, edit func(*corev1.Node)) *cluster.NodeSpec {
	node := *spec.Object
	node.Labels, node.Spec.Taints = maps.Clone(node.Labels), slices.Clone(node.Spec.Taints)
	edit(&node)
	return spec.With(&node)
}

// Healthy is a copy of a node with no trace of a failure.
func Healthy(spec *cluster.NodeSpec) *cluster.NodeSpec {
	healthy := edited(*spec, func(node *corev1.Node) {
		node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, healthTaint)
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
	})
	healthy.Failed, healthy.FailedAt = false, 0
	return healthy
}

// FailedLike is a new version of a failed node, with the failure carried over.
func FailedLike(spec, was *cluster.NodeSpec) *cluster.NodeSpec {
	failed := Healthy(spec)
	for _, taint := range was.Object.Spec.Taints {
		if healthTaint(taint) {
			failed.Object.Spec.Taints = append(failed.Object.Spec.Taints, taint)
		}
	}
	failed.Object.Status.Conditions, failed.Failed, failed.FailedAt = was.Object.Status.Conditions, true, was.FailedAt
	return failed
}

// FailNode makes a node unreachable. One that a snapshot shows failed keeps the taints that it has.
func FailNode(st *cluster.State, id cluster.NodeID) {
	if st.Nodes[id].Failed {
		return
	}
	failed := edited(*st.Nodes[id].NodeSpec, func(node *corev1.Node) {
		if !slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return healthTaint(t) && !evictingHealthTaint(t) }) {
			node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule})
		}
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionUnknown}}
	})
	failed.Failed, failed.FailedAt = true, st.Now
	PutNode(st, failed)
	for pod := range st.PodsOn(id) {
		st.SetReady(pod, false)
	}
}

// RecoverNode brings a node back. Its kubelet finishes off the pods that were deleted meanwhile.
func RecoverNode(st *cluster.State, id cluster.NodeID) {
	if !st.Nodes[id].Failed {
		return
	}
	PutNode(st, Healthy(st.Nodes[id].NodeSpec))
	kubelet.Reconnect(st, id)
}
