package admission

import (
	"path"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/schedtest/sched-test/engine/internal/api"
)

// containerSettings checks the fields that do not bear on placement, but that often stop a rollout:
// volumes and their mounts, probes, the environment and the names of ports. It follows
// validateContainerCommon in pkg/apis/core/validation.
func (v *validator) containerSettings(o *api.Object) {
	spec, at := writtenPodSpec(o)
	if spec == nil {
		return
	}
	var volumes []string
	for i, volume := range spec.Volumes {
		volumePath := at.Child("volumes").Index(i)
		if volumes = append(volumes, volume.Name); volume.Name != "" {
			v.format(volume.Name, volumePath.Child("name"), isDNSLabel)
		}
		v.forbiddenIf(setFields(volume.VolumeSource) > 1, volumePath, "may not specify more than 1 volume type")
	}
	if set, ok := o.Typed.(*appsv1.StatefulSet); ok {
		for _, claim := range set.Spec.VolumeClaimTemplates {
			volumes = append(volumes, claim.Name)
		}
	}
	for list, containers := range map[string][]corev1.Container{"containers": spec.Containers, "initContainers": spec.InitContainers} {
		for i := range containers {
			c, containerPath := &containers[i], at.Child(list).Index(i)
			v.mounts(c.VolumeMounts, volumes, containerPath.Child("volumeMounts"))
			v.environment(c.Env, containerPath.Child("env"))
			v.portNames(c.Ports, containerPath.Child("ports"))
			v.probe(c.LivenessProbe, containerPath.Child("livenessProbe"), true)
			v.probe(c.StartupProbe, containerPath.Child("startupProbe"), true)
			v.probe(c.ReadinessProbe, containerPath.Child("readinessProbe"), false)
		}
	}
}

// writtenPodSpec is the pod of a built-in kind, if all of it is known. An operator may add volumes
// to a custom kind's pods, and a snapshot drops some.
func writtenPodSpec(o *api.Object) (*corev1.PodSpec, *fieldPath) {
	template := PodTemplate(o.Typed)
	switch pod, isPod := o.Typed.(*corev1.Pod); {
	case o.Live || !builtIn(o.Group):
		return nil, nil
	case isPod:
		return &pod.Spec, specPath
	case template == nil || template.Annotations[digestAnnotation] != "":
		return nil, nil
	case o.Kind == "CronJob":
		return &template.Spec, specPath.Child("jobTemplate.spec.template.spec")
	default:
		return &template.Spec, templatePath.Child("spec")
	}
}

// setFields counts the alternatives that a union, such as a volume's source, has.
func setFields[T corev1.VolumeSource | corev1.ProbeHandler | corev1.EnvVarSource](union T) (count int) {
	for _, value := range reflect.ValueOf(union).Fields() {
		if !value.IsZero() {
			count++
		}
	}
	return count
}

func (v *validator) mounts(mounts []corev1.VolumeMount, volumes []string, at *fieldPath) {
	taken := map[string]bool{}
	for i, mount := range mounts {
		if !slices.Contains(volumes, mount.Name) {
			v.add(field.NotFound(at.Index(i).Child("name").field(), mount.Name))
		}
		v.requiredIf(mount.MountPath == "", at.Index(i).Child("mountPath"), "")
		v.invalidIf(taken[mount.MountPath], at.Index(i).Child("mountPath"), mount.MountPath, "must be unique")
		v.invalidIf(path.IsAbs(mount.SubPath), at.Index(i).Child("subPath"), mount.SubPath, "must be a relative path")
		taken[mount.MountPath] = true
	}
}

func (v *validator) environment(env []corev1.EnvVar, at *fieldPath) {
	for i, variable := range env {
		v.requiredIf(variable.Name == "", at.Index(i).Child("name"), "")
		if from := variable.ValueFrom; from != nil {
			fromPath, sources := at.Index(i).Child("valueFrom"), setFields(*from)
			v.invalidIf(sources == 0, fromPath, "", "must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef` or `secretKeyRef`")
			v.invalidIf(sources > 1, fromPath, "", "may not have more than one field specified at a time")
			v.invalidIf(variable.Value != "", fromPath, "", "may not be specified when `value` is not empty")
		}
	}
}

func (v *validator) portNames(ports []corev1.ContainerPort, at *fieldPath) {
	names := map[string]bool{}
	for i, port := range ports {
		if port.Name != "" {
			v.format(port.Name, at.Index(i).Child("name"), validation.IsValidPortName)
			v.unique(names, port.Name, at.Index(i).Child("name"))
		}
	}
}

func (v *validator) probe(probe *corev1.Probe, at *fieldPath, restarts bool) {
	if probe == nil {
		return
	}
	handlers := setFields(probe.ProbeHandler)
	v.requiredIf(handlers == 0, at, "must specify a handler type")
	v.forbiddenIf(handlers > 1, at, "may not specify more than 1 handler type")
	v.invalidIf(restarts && probe.SuccessThreshold != 1, at.Child("successThreshold"), probe.SuccessThreshold, "must be 1")
	if get := probe.HTTPGet; get != nil && get.Port.Type == intstr.String {
		v.format(get.Port.StrVal, at.Child("httpGet.port"), validation.IsValidPortName)
	}
}
