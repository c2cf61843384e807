package daemonset

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// eligibility is what a node's labels and taints allow a DaemonSet, as in NodeShouldRunDaemonPod.
type eligibility uint8

const (
	ineligible eligibility = iota
	mayStay
	mayStart
)

// nodeCache has a DaemonSet's eligibility on each node.
type nodeCache struct {
	nodeVersion int64
	nodes       []*cluster.NodeSpec
	eligibility []eligibility
}

func (c Controller) eligibilities(st *cluster.State, spec *cluster.WorkloadSpec) []eligibility {
	e := c.cache[spec]
	if e == nil {
		e = &nodeCache{nodeVersion: -1}
		c.cache[spec] = e
	}
	if e.nodeVersion == st.NodeVersion {
		return e.eligibility
	}
	e.nodeVersion = st.NodeVersion
	eligibilityOn := eligibilityOf(spec)
	for id := range st.Nodes {
		n := &st.Nodes[id]
		if id == len(e.nodes) {
			e.nodes, e.eligibility = append(e.nodes, nil), append(e.eligibility, ineligible)
		}
		if n.Gone {
			e.nodes[id], e.eligibility[id] = nil, ineligible
		} else if e.nodes[id] != n.NodeSpec {
			e.nodes[id], e.eligibility[id] = n.NodeSpec, eligibilityOn(n.NodeSpec)
		}
	}
	return e.eligibility
}

func eligibilityOf(spec *cluster.WorkloadSpec) func(*cluster.NodeSpec) eligibility {
	pod := &corev1.Pod{Spec: spec.PodTemplate.Spec}
	tolerations, affinity := daemonTolerations(&pod.Spec), nodeaffinity.GetRequiredNodeAffinity(pod)
	return func(n *cluster.NodeSpec) eligibility {
		switch fits, _ := affinity.Match(n.Object); {
		case !fits || cmp.Or(pod.Spec.NodeName, n.Name) != n.Name || !n.ToleratedBy(tolerations, corev1.TaintEffectNoExecute):
			return ineligible
		case n.ToleratedBy(tolerations, corev1.TaintEffectNoSchedule):
			return mayStart
		default:
			return mayStay
		}
	}
}
