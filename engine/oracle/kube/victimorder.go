package kube

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/preemption"
)

// candidateInOrder is a dry run in which equally important pods are spared in the given order.
func (d *dryRun) candidateInOrder(node fwk.NodeInfo, order []*corev1.Pod) []preemption.Candidate {
	d.preemptor.MoreImportantVictim = func(a, b preemption.Victim) bool {
		if first, second := preemption.MoreImportantVictim(a, b), preemption.MoreImportantVictim(b, a); first != second {
			return first
		}
		return slices.Index(order, a.Pods()[0].GetPod()) < slices.Index(order, b.Pods()[0].GetPod())
	}
	return d.candidates([]fwk.NodeInfo{node}, 0, 1)
}
