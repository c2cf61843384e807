package clusterautoscaler

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// passingTaints tell of the state that one node is in, not of its pool.
var passingTaints = []string{
	drainTaint, "DeletionCandidateOfClusterAutoscaler",
	corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable, corev1.TaintNodeUnschedulable, corev1.TaintNodeMemoryPressure,
	corev1.TaintNodeDiskPressure, corev1.TaintNodeNetworkUnavailable, corev1.TaintNodePIDPressure,
	"node.cloudprovider.kubernetes.io/uninitialized", "node.cloudprovider.kubernetes.io/shutdown",
	"cloud.google.com/impending-node-termination", "NodeWithImpairedVolumes",
}

var passingTaintPrefixes = []string{"ignore-taint." + annotationPrefix, "startup-taint." + annotationPrefix, "status-taint." + annotationPrefix}

// sanitized is a node without the taints that a new one would not keep: SanitizeTaints in utils/taints/taints.go.
func sanitized(spec *cluster.NodeSpec) *cluster.NodeSpec {
	node := *spec.Object
	node.Spec.Taints = slices.DeleteFunc(slices.Clone(node.Spec.Taints), func(t corev1.Taint) bool {
		return slices.Contains(passingTaints, t.Key) ||
			slices.ContainsFunc(passingTaintPrefixes, func(prefix string) bool { return strings.HasPrefix(t.Key, prefix) })
	})
	return spec.With(&node)
}

type namedShape struct {
	shape int
	name  string
}

// newNode is a node of one of the pool's shapes.
func (pool *Pool) newNode(st *cluster.State, index int, names autoscaler.NodeNames) *cluster.NodeSpec {
	shape, name := pool.Shapes[index], names.Next(st, pool.Name)
	key := namedShape{index, name}
	if made := pool.made[key]; made != nil {
		return made
	}
	node := *shape.Object
	node.Name, node.Labels = name, maps.Clone(node.Labels)
	if node.Labels[corev1.LabelHostname] == shape.Name {
		node.Labels[corev1.LabelHostname] = name
	}
	pool.made[key] = shape.With(&node)
	return pool.made[key]
}
