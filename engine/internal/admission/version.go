package admission

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// ApplyVersion does to a prepared object what only an older API server would. It drops the fields that
// are disabled there, with a warning for each, and gives the errors that only that version has.
func ApplyVersion(o *api.Object, version kubeversion.Version) (warnings, errs diag.List) {
	// What a server has stored is there, whatever its feature gates were.
	if version == kubeversion.Default || o.Stored() {
		return nil, nil
	}
	if kind := o.GroupKind().WithVersion(o.Version); !version.Serves(kind) {
		errs.Addf(o.Locate("apiVersion"), "%s %s is not served by Kubernetes %s", kind.GroupVersion(), o.Kind, version)
		return nil, errs
	}
	d := dropper{version: version}
	switch typed := o.Typed.(type) {
	case *corev1.Pod:
		d.podSpec(&typed.Spec, specPath)
	case *batchv1.CronJob:
		d.podSpec(&typed.Spec.JobTemplate.Spec.Template.Spec, specPath.Child("jobTemplate", "spec", "template", "spec"))
	case *appsv1.StatefulSet:
		d.statefulSet(typed)
	case *autoscalingv2.HorizontalPodAutoscaler:
		d.hpa(typed)
	case *corev1.PersistentVolumeClaim:
		dropPointer(&d, kubeversion.VolumeAttributesClass, &typed.Spec.VolumeAttributesClassName, specPath.Child("volumeAttributesClassName"))
	case *corev1.PersistentVolume:
		dropPointer(&d, kubeversion.VolumeAttributesClass, &typed.Spec.VolumeAttributesClassName, specPath.Child("volumeAttributesClassName"))
	case *storagev1.CSIDriver:
		dropPointer(&d, kubeversion.VolumeLimitScaling, &typed.Spec.PreventPodSchedulingIfMissing, specPath.Child("preventPodSchedulingIfMissing"))
	default:
		d.devices(typed)
		if template := PodTemplate(typed); template != nil {
			d.podSpec(&template.Spec, specPath.Child("template", "spec"))
		}
	}
	for _, f := range d.dropped {
		warnings.Addf(o.Locate(f.path.String()), "Kubernetes %s drops %s, which is kept from %s", version, f.path, f.feature.Since())
	}
	return warnings, locate(o, d.errs)
}

// dropper clears the fields of features that a version lacks.
type dropper struct {
	version kubeversion.Version
	dropped []droppedField
	errs    field.ErrorList
}

type droppedField struct {
	path    *field.Path
	feature kubeversion.Feature
}

// drops reports whether a field that is set must go, and notes it if so.
func (d *dropper) drops(feature kubeversion.Feature, set bool, path *field.Path) bool {
	if !set || d.version.Has(feature) {
		return false
	}
	d.dropped = append(d.dropped, droppedField{path, feature})
	return true
}

func dropPointer[T any](d *dropper, feature kubeversion.Feature, value **T, path *field.Path) {
	if d.drops(feature, *value != nil, path) {
		*value = nil
	}
}

func dropList[T any](d *dropper, feature kubeversion.Feature, list *[]T, path *field.Path) {
	if d.drops(feature, len(*list) > 0, path) {
		*list = nil
	}
}

// podSpec follows pkg/api/pod/util.go, dropDisabledFields.
func (d *dropper) podSpec(spec *corev1.PodSpec, path *field.Path) {
	dropPointer(d, kubeversion.PodLevelResources, &spec.Resources, path.Child("resources"))
	dropList(d, kubeversion.DynamicResourceAllocation, &spec.ResourceClaims, path.Child("resourceClaims"))
	dropPointer(d, kubeversion.HostnameOverride, &spec.HostnameOverride, path.Child("hostnameOverride"))
	var imageVolumes []string
	for i := range spec.Volumes {
		if v := &spec.Volumes[i]; d.drops(kubeversion.ImageVolume, v.Image != nil, path.Child("volumes").Index(i).Child("image")) {
			imageVolumes = append(imageVolumes, v.Name)
		}
	}
	spec.Volumes = slices.DeleteFunc(spec.Volumes, func(v corev1.Volume) bool { return slices.Contains(imageVolumes, v.Name) })
	for i := range spec.InitContainers {
		d.container(&spec.InitContainers[i], true, imageVolumes, path.Child("initContainers").Index(i))
	}
	for i := range spec.Containers {
		d.container(&spec.Containers[i], false, imageVolumes, path.Child("containers").Index(i))
	}
}

func (d *dropper) container(c *corev1.Container, init bool, droppedVolumes []string, path *field.Path) {
	c.VolumeMounts = slices.DeleteFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return slices.Contains(droppedVolumes, m.Name) })
	dropList(d, kubeversion.DynamicResourceAllocation, &c.Resources.Claims, path.Child("resources", "claims"))
	dropList(d, kubeversion.ContainerRestartRules, &c.RestartPolicyRules, path.Child("restartPolicyRules"))
	if sidecar := init && ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways; !sidecar {
		dropPointer(d, kubeversion.ContainerRestartRules, &c.RestartPolicy, path.Child("restartPolicy"))
	}
	for i := range c.Env {
		if from := c.Env[i].ValueFrom; from != nil {
			dropPointer(d, kubeversion.EnvFiles, &from.FileKeyRef, path.Child("env").Index(i).Child("valueFrom", "fileKeyRef"))
		}
	}
}

// statefulSet follows pkg/registry/apps/statefulset/strategy.go, dropStatefulSetDisabledFields.
func (d *dropper) statefulSet(set *appsv1.StatefulSet) {
	d.podSpec(&set.Spec.Template.Spec, specPath.Child("template", "spec"))
	// A maxUnavailable of 1 may be the default, and says what happens anyway.
	if update := set.Spec.UpdateStrategy.RollingUpdate; update != nil && update.MaxUnavailable != nil && update.MaxUnavailable.String() != "1" {
		dropPointer(d, kubeversion.MaxUnavailableStatefulSet, &update.MaxUnavailable, specPath.Child("updateStrategy", "rollingUpdate", "maxUnavailable"))
	}
	for i := range set.Spec.VolumeClaimTemplates {
		path := specPath.Child("volumeClaimTemplates").Index(i).Child("spec", "volumeAttributesClassName")
		dropPointer(d, kubeversion.VolumeAttributesClass, &set.Spec.VolumeClaimTemplates[i].Spec.VolumeAttributesClassName, path)
	}
}

// hpa follows pkg/registry/autoscaling/horizontalpodautoscaler/strategy.go, dropDisabledFields.
func (d *dropper) hpa(hpa *autoscalingv2.HorizontalPodAutoscaler) {
	if behavior := hpa.Spec.Behavior; behavior != nil {
		if behavior.ScaleUp != nil {
			dropPointer(d, kubeversion.HPAConfigurableTolerance, &behavior.ScaleUp.Tolerance, specPath.Child("behavior", "scaleUp", "tolerance"))
		}
		if behavior.ScaleDown != nil {
			dropPointer(d, kubeversion.HPAConfigurableTolerance, &behavior.ScaleDown.Tolerance, specPath.Child("behavior", "scaleDown", "tolerance"))
		}
	}
	if ptr.Deref(hpa.Spec.MinReplicas, 1) == 0 && !d.version.Has(kubeversion.HPAScaleToZero) {
		detail := fmt.Sprintf("must be greater than or equal to 1 before Kubernetes %s", kubeversion.HPAScaleToZero.Since())
		d.errs = append(d.errs, field.Invalid(specPath.Child("minReplicas"), 0, detail))
	}
}
