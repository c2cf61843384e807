package input

import (
	"fmt"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// toleratedTaint is a toleration with a key, and a taint that it tolerates on a node that the pod's selectors allow.
type toleratedTaint struct {
	Taint   string `json:"taint"`
	Field   string `json:"field"`
	Expires bool   `json:"expires"`
	// Preferred means that the pod's node affinity favours the first such node.
	Preferred bool `json:"preferred"`
}

func (w *workload) toleratedTaints() (all []toleratedTaint) {
	for i, toleration := range w.written().Tolerations {
		for _, taint := range w.step.nodes().taints {
			if toleration.Key == "" || !toleration.ToleratesTaint(logr.Discard(), &taint, false) {
				continue
			}
			allowed := w.step.nodes().selectedBy(w.admitted())
			first := slices.IndexFunc(allowed, func(n *node) bool {
				return slices.ContainsFunc(n.Object.Spec.Taints, func(t corev1.Taint) bool { return t.MatchTaint(&taint) && t.Value == taint.Value })
			})
			if first >= 0 {
				field := w.field(fmt.Sprintf("tolerations[%d]", i))
				all = append(all, toleratedTaint{taint.ToString(), field, toleration.TolerationSeconds != nil, prefers(w.admitted(), allowed[first])})
			}
		}
	}
	return all
}

// repels reports whether a node has a taint that keeps the pod away.
func repels(node *cluster.NodeSpec, pod *corev1.Pod) bool {
	return !node.ToleratedBy(pod.Spec.Tolerations, corev1.TaintEffectNoSchedule) || !node.ToleratedBy(pod.Spec.Tolerations, corev1.TaintEffectNoExecute)
}

// fitsUntainted reports whether the pod's selectors and extended resources allow a node with no taint.
func (w *workload) fitsUntainted() bool {
	wants := cluster.NewResources(resourcehelper.PodRequests(w.admitted(), resourcehelper.PodResourcesOptions{}))
	return slices.ContainsFunc(w.step.nodes().selectedBy(w.admitted()), func(n *node) bool {
		return !n.tainted && !slices.ContainsFunc(wants.Other, func(a cluster.Amount) bool { return n.Allocatable.Of(a.Name) < a.Value })
	})
}
