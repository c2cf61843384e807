package admission

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CopyPodSpec is a deep copy, but for the containers' requests and limits. Admission replaces those
// lists where it changes them, and maps are most of what a copy costs.
func CopyPodSpec(from, to *corev1.PodSpec) {
	rest := *from
	rest.Containers = nil
	rest.DeepCopyInto(to)
	if from.Containers != nil {
		to.Containers = make([]corev1.Container, len(from.Containers))
	}
	for i, c := range from.Containers {
		amounts := c.Resources
		c.Resources.Requests, c.Resources.Limits = nil, nil
		c.DeepCopyInto(&to.Containers[i])
		to.Containers[i].Resources.Requests, to.Containers[i].Resources.Limits = amounts.Requests, amounts.Limits
	}
}

// copyDeployment also shares the metadata and the selector, which get no defaults and lose no fields.
func copyDeployment(from *appsv1.Deployment) *appsv1.Deployment {
	rest := *from
	rest.ObjectMeta, rest.Spec.Selector, rest.Spec.Template = metav1.ObjectMeta{}, nil, corev1.PodTemplateSpec{}
	to := rest.DeepCopy()
	to.ObjectMeta, to.Spec.Selector, to.Spec.Template.ObjectMeta = from.ObjectMeta, from.Spec.Selector, from.Spec.Template.ObjectMeta
	CopyPodSpec(&from.Spec.Template.Spec, &to.Spec.Template.Spec)
	return to
}
