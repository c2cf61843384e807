package kubelet

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Rejects is the first of a kubelet's own checks that a pod with nodeName fails, if any.
func Rejects(st *cluster.State, t *cluster.Template, node cluster.NodeID) string {
	n := &st.Nodes[node]
	if n.Failed {
		return ""
	}
	if reason := cmp.Or(cluster.OSMismatch(t, n.NodeSpec), OutOf(t, n)); reason != "" {
		return reason
	}
	predicate := func(name, reason string) string { return fmt.Sprintf("%s: Predicate %[1]s failed: %s", name, reason) }
	if fits, _ := nodeaffinity.GetRequiredNodeAffinity(t.Pod).Match(n.Object); !fits {
		return predicate("NodeAffinity", "node(s) didn't match Pod's node affinity/selector")
	}
	wanted := cluster.HostPorts(t.Pod)
	for _, other := range st.PodsOn(node) {
		if len(wanted) > 0 && cluster.PortsClash(wanted, cluster.HostPorts(other.Template.Pod)) {
			return predicate("NodePorts", "node(s) didn't have free ports for the requested pod ports")
		}
	}
	if !t.Mirror() && !n.ToleratedBy(t.Pod.Spec.Tolerations, corev1.TaintEffectNoExecute) {
		return predicate("TaintToleration", "node(s) had taints that the pod didn't tolerate")
	}
	return ""
}

// OutOf names the resource that a node lacks for a pod, in the kubelet's words, or is empty.
func OutOf(t *cluster.Template, n *cluster.Node) string {
	short := func(name corev1.ResourceName, requested, used, capacity int64) string {
		return fmt.Sprintf("OutOf%s: Node didn't have enough resource: %[1]s, requested: %d, used: %d, capacity: %d", name, requested, used, capacity)
	}
	if n.PodCount >= n.MaxPods {
		return short(corev1.ResourcePods, 1, n.PodCount, n.MaxPods)
	}
	names := []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}
	for _, other := range t.Requests.Other {
		// The kubelet ignores extended resources that its node does not list.
		if _, listed := n.Object.Status.Allocatable[other.Name]; listed || !extended(other.Name) {
			names = append(names, other.Name)
		}
	}
	for _, name := range names {
		requested, used, capacity := t.Requests.Of(name), n.Requested.Of(name), n.Allocatable.Of(name)
		if requested > 0 && requested > capacity-used {
			return short(name, requested, used, capacity)
		}
	}
	return ""
}

func extended(name corev1.ResourceName) bool { return strings.Contains(string(name), "/") }
