package snapshot

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
)

// stripTemplate leaves a digest of the whole template, by which an unchanged manifest is known.
func stripTemplate(template *corev1.PodTemplateSpec) {
	if template != nil {
		original := *template
		*template = corev1.PodTemplateSpec{ObjectMeta: innerMeta(original.ObjectMeta), Spec: stripPodSpec(&original.Spec)}
		admission.RecordSecurityLevel(template, &original)
		admission.Seal(template, &original)
	}
}

func stripJobTemplate(template *batchv1.JobTemplateSpec) {
	if template != nil {
		template.ObjectMeta = innerMeta(template.ObjectMeta)
		stripTemplate(&template.Spec.Template)
	}
}

func stripPodSpec(spec *corev1.PodSpec) corev1.PodSpec {
	return corev1.PodSpec{
		InitContainers:            stripContainers(spec.InitContainers, spec.HostNetwork),
		Containers:                stripContainers(spec.Containers, spec.HostNetwork),
		Volumes:                   stripPodVolumes(spec.Volumes),
		Resources:                 spec.Resources,
		ResourceClaims:            spec.ResourceClaims,
		Overhead:                  spec.Overhead,
		NodeName:                  spec.NodeName,
		NodeSelector:              spec.NodeSelector,
		Affinity:                  spec.Affinity,
		Tolerations:               spec.Tolerations,
		TopologySpreadConstraints: spec.TopologySpreadConstraints,
		SchedulingGates:           spec.SchedulingGates,
		SchedulingGroup:           spec.SchedulingGroup,
		SchedulerName:             unless(spec.SchedulerName, corev1.DefaultSchedulerName),
		Priority:                  spec.Priority,
		PriorityClassName:         spec.PriorityClassName,
		PreemptionPolicy:          spec.PreemptionPolicy,
		RuntimeClassName:          spec.RuntimeClassName,
		RestartPolicy:             unless(spec.RestartPolicy, corev1.RestartPolicyAlways),
		ActiveDeadlineSeconds:     spec.ActiveDeadlineSeconds,
		HostNetwork:               spec.HostNetwork,
		HostUsers:                 spec.HostUsers,
		OS:                        spec.OS,
	}
}

// unless leaves out a value that is the default.
func unless[T ~string](value, usual T) T {
	if value == usual {
		return ""
	}
	return value
}

func stripContainers(containers []corev1.Container, hostNetwork bool) (kept []corev1.Container) {
	for i := range containers {
		c := &containers[i]
		stripped := corev1.Container{Name: c.Name, Image: c.Image, Resources: c.Resources, RestartPolicy: c.RestartPolicy}
		for _, port := range c.Ports {
			if port.HostPort != 0 || hostNetwork {
				stripped.Ports = append(stripped.Ports, port)
			}
		}
		kept = append(kept, stripped)
	}
	return kept
}

// podStatus mentions readiness only where it is lacking.
func podStatus(pod *corev1.Pod) status {
	s := status{Phase: string(pod.Status.Phase), StartTime: pod.Status.StartTime}
	s.ResourceClaimStatuses, s.ExtendedResourceClaimStatus = pod.Status.ResourceClaimStatuses, pod.Status.ExtendedResourceClaimStatus
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodReady && c.Status != corev1.ConditionTrue {
			s.Conditions = append(s.Conditions, condition{string(c.Type), c.Status})
		}
	}
	return s
}
