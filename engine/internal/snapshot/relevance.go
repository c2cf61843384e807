package snapshot

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/kinds"
)

// namedGroups hold built-in kinds that constrain pods but are not simulated. Reports name them.
var namedGroups = []string{"admissionregistration.k8s.io", "resource.k8s.io", "scheduling.k8s.io"}

// bearsOnScheduling gives custom kinds the benefit of the doubt.
func bearsOnScheduling(o *api.Object) bool {
	if !o.Untyped() {
		return true
	}
	return !kinds.BuiltIn(o.Group, o.Kind) && !o.IsSchedulerConfiguration() || o.Kind == "ServiceAccount" || o.Kind == definitionKind || slices.Contains(namedGroups, o.Group)
}

// isInactive reports a pod that has finished, and a Service that selects no pods.
func isInactive(o *api.Object) bool {
	switch typed := o.Typed.(type) {
	case *corev1.Pod:
		return typed.Status.Phase == corev1.PodSucceeded || typed.Status.Phase == corev1.PodFailed
	case *corev1.Service:
		return len(typed.Spec.Selector) == 0
	}
	return false
}

// isHistory reports an earlier revision of a Deployment, and a past run of a CronJob.
func isHistory(o *api.Object) bool {
	if metav1.GetControllerOfNoCopy(o.Typed) == nil {
		return false
	}
	switch typed := o.Typed.(type) {
	case *appsv1.ReplicaSet:
		return typed.Spec.Replicas != nil && *typed.Spec.Replicas == 0
	case *batchv1.Job:
		return len(jobStatus(typed).Conditions) > 0
	}
	return false
}
