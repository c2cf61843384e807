package admission

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

func (v *validator) pod(pod *corev1.Pod) {
	v.podSpec(&pod.Spec, specPath)
	v.deletionCost(pod.Annotations, metadataPath.Child("annotations"))
	v.forbiddenIf(pod.Spec.NodeName != "" && len(pod.Spec.SchedulingGates) > 0, specPath.Child("nodeName"),
		"cannot be set until all schedulingGates have been cleared")
}

func (v *validator) podTemplate(template *corev1.PodTemplateSpec, path *fieldPath) {
	v.labels(template.Labels, path.Child("metadata.labels"))
	v.deletionCost(template.Annotations, path.Child("metadata.annotations"))
	v.podSpec(&template.Spec, path.Child("spec"))
}

func (v *validator) deletionCost(annotations map[string]string, path *fieldPath) {
	if cost, set := annotations[corev1.PodDeletionCost]; set {
		_, err := strconv.ParseInt(cost, 10, 32)
		padded := err == nil && (cost[0] == '+' || cost[0] == '0' && cost != "0")
		v.invalidIf(err != nil || padded, path.Key(corev1.PodDeletionCost), cost, "must be a 32bit integer")
	}
}

func (v *validator) podSpec(spec *corev1.PodSpec, path *fieldPath) {
	v.containers(spec, path)
	v.podLevelResources(spec, path)
	v.podVolumes(spec.Volumes, path.Child("volumes"))
	v.podResourceClaims(spec, path)
	v.labels(spec.NodeSelector, path.Child("nodeSelector"))
	v.affinity(spec.Affinity, path.Child("affinity"))
	if !slices.Equal(spec.Tolerations, defaultTolerations) {
		v.tolerations(spec.Tolerations, path.Child("tolerations"))
	}
	v.spreadConstraints(spec.TopologySpreadConstraints, path.Child("topologySpreadConstraints"))
	v.amounts(spec.Overhead, path.Child("overhead"), v.containerResourceName)
	v.optionalName(spec.NodeName, path.Child("nodeName"))
	v.optionalName(spec.PriorityClassName, path.Child("priorityClassName"))
	if spec.RuntimeClassName != nil {
		v.format(*spec.RuntimeClassName, path.Child("runtimeClassName"), isDNSSubdomain)
	}
	oneOf(v, spec.PreemptionPolicy, path.Child("preemptionPolicy"), corev1.PreemptLowerPriority, corev1.PreemptNever)
	oneOf(v, &spec.RestartPolicy, path.Child("restartPolicy"), corev1.RestartPolicyAlways, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)
	if spec.OS != nil {
		oneOf(v, &spec.OS.Name, path.Child("os.name"), corev1.Linux, corev1.Windows)
	}
	if seconds := spec.ActiveDeadlineSeconds; seconds != nil {
		v.invalidIf(*seconds < 1 || *seconds > math.MaxInt32, path.Child("activeDeadlineSeconds"), *seconds, validation.InclusiveRangeError(1, math.MaxInt32))
	}
	gates := map[string]bool{}
	for i, gate := range spec.SchedulingGates {
		at := path.Child("schedulingGates").Index(i)
		v.format(gate.Name, at, isLabelKey)
		v.unique(gates, gate.Name, at)
	}
}

func (v *validator) containers(spec *corev1.PodSpec, path *fieldPath) {
	v.requiredIf(len(spec.Containers) == 0, path.Child("containers"), "")
	names, hostPorts := map[string]bool{}, map[string]bool{}
	for i := range spec.Containers {
		at := path.Child("containers").Index(i)
		v.container(&spec.Containers[i], at, names)
		v.ports(spec.Containers[i].Ports, at.Child("ports"), hostPorts, spec.HostNetwork)
	}
	for i := range spec.InitContainers {
		at := path.Child("initContainers").Index(i)
		v.container(&spec.InitContainers[i], at, names)
		// Init containers run one by one, so each may reuse a port.
		v.ports(spec.InitContainers[i].Ports, at.Child("ports"), map[string]bool{}, false)
	}
}

func (v *validator) container(c *corev1.Container, path *fieldPath, names map[string]bool) {
	v.requiredIf(c.Name == "", path.Child("name"), "")
	if c.Name != "" {
		v.format(c.Name, path.Child("name"), isDNSLabel)
		v.unique(names, c.Name, path.Child("name"))
	}
	oneOf(v, c.RestartPolicy, path.Child("restartPolicy"),
		corev1.ContainerRestartPolicyAlways, corev1.ContainerRestartPolicyNever, corev1.ContainerRestartPolicyOnFailure)
	v.requirements(&c.Resources, path.Child("resources"), v.containerResourceName)
}

func (v *validator) ports(ports []corev1.ContainerPort, path *fieldPath, taken map[string]bool, hostNetwork bool) {
	inRange := func(number int32, path *fieldPath) {
		v.invalidIf(number < 0 || number > math.MaxUint16, path, number, validation.InclusiveRangeError(1, math.MaxUint16))
	}
	for i, port := range ports {
		at := path.Index(i)
		v.requiredIf(port.ContainerPort == 0, at.Child("containerPort"), "")
		inRange(port.ContainerPort, at.Child("containerPort"))
		oneOf(v, &port.Protocol, at.Child("protocol"), corev1.ProtocolSCTP, corev1.ProtocolTCP, corev1.ProtocolUDP)
		if port.HostPort != 0 {
			at = at.Child("hostPort")
			inRange(port.HostPort, at)
			v.unique(taken, fmt.Sprintf("%s/%s/%d", port.Protocol, port.HostIP, port.HostPort), at)
			v.invalidIf(hostNetwork && port.HostPort != port.ContainerPort, at, port.HostPort, "must match `containerPort` when `hostNetwork` is true")
		}
	}
}

func (v *validator) podVolumes(volumes []corev1.Volume, path *fieldPath) {
	names := map[string]bool{}
	for i := range volumes {
		volume, at := &volumes[i], path.Index(i)
		v.requiredIf(volume.Name == "", at.Child("name"), "")
		v.unique(names, volume.Name, at.Child("name"))
		if claim := volume.PersistentVolumeClaim; claim != nil {
			v.requiredIf(claim.ClaimName == "", at.Child("persistentVolumeClaim.claimName"), "")
		}
		if volume.Ephemeral != nil {
			template, at := volume.Ephemeral.VolumeClaimTemplate, at.Child("ephemeral.volumeClaimTemplate")
			v.requiredIf(template == nil, at, "")
			if template != nil {
				v.claim(&template.Spec, at.Child("spec"))
			}
		}
	}
}
