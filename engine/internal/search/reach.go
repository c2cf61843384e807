package search

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	corehelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// reach tells which nodes the default profile could give to a template's pods, whatever runs there.
type reach struct {
	affinity    nodeaffinity.RequiredNodeAffinity
	tolerations []corev1.Toleration
}

func reachOf(t *cluster.Template) reach {
	return reach{nodeaffinity.GetRequiredNodeAffinity(t.Pod), t.Pod.Spec.Tolerations}
}

// selects goes by the node selector and the required node affinity alone.
func (r reach) selects(n *cluster.NodeSpec) bool {
	matches, _ := r.affinity.Match(n.Object)
	return matches
}

// has overlooks the taints that come and go with a cordon or a failure.
func (r reach) has(n *cluster.NodeSpec) bool {
	return r.selects(n) && !slices.ContainsFunc(n.Object.Spec.Taints, func(t corev1.Taint) bool {
		return t.Effect != corev1.TaintEffectPreferNoSchedule && !strings.HasPrefix(t.Key, "node.kubernetes.io/") && !r.tolerates(t)
	})
}

func (r reach) tolerates(t corev1.Taint) bool {
	return corehelpers.TolerationsTolerateTaint(klog.Logger{}, r.tolerations, &t, false)
}
