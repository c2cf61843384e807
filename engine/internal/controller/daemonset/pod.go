package daemonset

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/controller"
)

// PreparePod does to a pod what the DaemonSet controller does, but for the node affinity
// that Pod.Pinned stands for.
func (Controller) PreparePod(pod *corev1.Pod, r controller.PodRequest) {
	metav1.SetMetaDataLabel(&pod.ObjectMeta, appsv1.DefaultDaemonSetUniqueLabelKey, controller.RevisionHash(r.Spec.Revision))
	pod.Spec.Tolerations = daemonTolerations(&pod.Spec)
	Unpin(&pod.Spec)
}

// Unpin removes the required node affinity, which the controller replaces with one node's name.
func Unpin(spec *corev1.PodSpec) {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return
	}
	affinity, node := *spec.Affinity, *spec.Affinity.NodeAffinity
	node.RequiredDuringSchedulingIgnoredDuringExecution = nil
	affinity.NodeAffinity, spec.Affinity = &node, &affinity
}

// daemonTolerations adds to a pod's own those that every DaemonSet's pod gets.
func daemonTolerations(spec *corev1.PodSpec) []corev1.Toleration {
	tolerations := slices.Clone(spec.Tolerations)
	add := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			added := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect}
			if i := slices.IndexFunc(tolerations, func(t corev1.Toleration) bool { return t.MatchToleration(&added) }); i >= 0 {
				tolerations[i] = added
			} else {
				tolerations = append(tolerations, added)
			}
		}
	}
	add(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	add(corev1.TaintEffectNoSchedule, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if spec.HostNetwork {
		add(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
	}
	return tolerations
}
