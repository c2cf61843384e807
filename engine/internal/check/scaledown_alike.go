package check

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// scaleDownAlike reports whether autoscalers have the same to work with in two states, so that a
// scale-down of each would differ only by chance.
func scaleDownAlike(before, after *cluster.State) bool {
	return maps.Equal(poolLoads(before), poolLoads(after)) && sameNodePools(before, after) && sameBudgets(before, after) && sameConstraints(before, after)
}

// poolLoad is the nodes of one pool, and what their pods take.
type poolLoad struct {
	nodes int
	taken cluster.Room
}

func poolLoads(st *cluster.State) map[string]poolLoad {
	loads := map[string]poolLoad{}
	for _, n := range st.AllNodes() {
		load := loads[n.Pool]
		loads[n.Pool] = poolLoad{load.nodes + 1, load.taken.Plus(cluster.Room{CPU: n.Requested.CPU, Memory: n.Requested.Memory, Pods: n.PodCount})}
	}
	return loads
}

func sameNodePools(before, after *cluster.State) bool {
	return !slices.ContainsFunc([]schema.GroupKind{cluster.NodePools, cluster.EC2NodeClasses}, func(kind schema.GroupKind) bool {
		return !slices.EqualFunc(before.Objects(kind), after.Objects(kind), (*api.Object).SameAs)
	})
}

func sameBudgets(before, after *cluster.State) bool {
	return slices.EqualFunc(before.Objects(cluster.DisruptionBudgets), after.Objects(cluster.DisruptionBudgets), func(a, b *api.Object) bool {
		return a == b || a.Key == b.Key && equality.Semantic.DeepEqual(before.Budget(a).Spec, after.Budget(b).Spec)
	})
}

// sameConstraints reports whether each workload that has a pod on a node had the same constraints before.
func sameConstraints(before, after *cluster.State) bool {
	for id, now := range topLevel(after) {
		if !hasPlacedPod(after, id) {
			continue
		}
		earlier := before.WorkloadAt(now.Key)
		if earlier == cluster.NoWorkload {
			return false
		}
		was := &before.Workloads[earlier]
		if was.Object != now.Object && !equality.Semantic.DeepEqual(constraintsOf(was), constraintsOf(now)) {
			return false
		}
	}
	return true
}

func hasPlacedPod(st *cluster.State, id cluster.WorkloadID) bool {
	for _, p := range st.PodsUnder(id) {
		if !p.Pending() {
			return true
		}
	}
	return false
}

// constraintsOf keeps what says where a workload's pods may go, and whether an autoscaler may move them.
func constraintsOf(w *cluster.Workload) corev1.PodTemplateSpec {
	spec := &w.PodTemplate.Spec
	kept := corev1.PodTemplateSpec{Spec: corev1.PodSpec{
		NodeName: spec.NodeName, NodeSelector: spec.NodeSelector, Affinity: spec.Affinity, Tolerations: spec.Tolerations,
		TopologySpreadConstraints: spec.TopologySpreadConstraints, PriorityClassName: spec.PriorityClassName, ResourceClaims: spec.ResourceClaims,
	}}
	kept.Annotations = maps.Clone(w.PodTemplate.Annotations)
	maps.DeleteFunc(kept.Annotations, func(key, _ string) bool {
		return !strings.HasPrefix(key, "karpenter.sh/") && !strings.HasPrefix(key, "cluster-autoscaler.kubernetes.io/")
	})
	for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		var ports []corev1.ContainerPort
		for _, port := range c.Ports {
			if port.HostPort != 0 || spec.HostNetwork {
				ports = append(ports, corev1.ContainerPort{HostPort: port.HostPort, ContainerPort: port.ContainerPort})
			}
		}
		kept.Spec.Containers = append(kept.Spec.Containers, corev1.Container{Resources: c.Resources, Ports: ports})
	}
	for _, v := range spec.Volumes {
		if v.PersistentVolumeClaim != nil || v.Ephemeral != nil || v.EmptyDir != nil || v.HostPath != nil {
			kept.Spec.Volumes = append(kept.Spec.Volumes, corev1.Volume{Name: v.Name})
		}
	}
	return kept
}
