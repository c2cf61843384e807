package admission

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/kinds"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// notServed passes over how a cluster's files spell a kind that is not simulated.
func notServed(o *api.Object, version kubeversion.Version) (errs diag.List) {
	if kind := o.GroupKind().WithVersion(o.Version); (!o.Live || !o.Untyped()) && !version.Serves(kind) {
		errs.Addf(o.Locate("apiVersion"), "%s %s is not served by Kubernetes %s%s", kind.GroupVersion(), o.Kind, version, servedInstead(o, version))
	}
	return errs
}

// dropAndValidate drops the fields that the version has disabled, and then validates what is left.
func dropAndValidate(o *api.Object, version kubeversion.Version) (warnings diag.List, errs field.ErrorList) {
	asWritten := refusals(o)
	d := dropper{version: version}
	if d.object(o.Typed); len(d.dropped) == 0 {
		return nil, append(asWritten, d.errs...)
	}
	for _, f := range d.dropped {
		warnings.Addf(o.Locate(f.path), "%s", f.message(version))
	}
	errs = refusals(o)
	for _, e := range errs {
		if !slices.ContainsFunc(asWritten, func(was *field.Error) bool { return was.Error() == e.Error() }) {
			cause := slices.IndexFunc(d.dropped, func(f droppedField) bool { return strings.HasPrefix(f.path, e.Field) })
			e.Detail += ", since " + d.dropped[max(cause, 0)].message(version)
		}
	}
	return warnings, append(errs, d.errs...)
}

// DropDisabledFields clears what a version's API server would.
func DropDisabledFields(typed metav1.Object, version kubeversion.Version) {
	(&dropper{version: version}).object(typed)
}

func servedInstead(o *api.Object, version kubeversion.Version) string {
	if known, builtIn := kinds.Find(o.Group, o.Kind); builtIn && kinds.Stable(known.Versions[0]) && version.Serves(o.GroupKind().WithVersion(known.Versions[0])) {
		return "; use " + known.APIVersion(known.Versions[0])
	}
	return ""
}

// DisabledAPI has a warning if a manifest's API version is one that the server has only behind a flag.
func DisabledAPI(o *api.Object, version kubeversion.Version) (warnings diag.List) {
	if o.Live || kinds.Stable(o.Version) {
		return nil
	}
	if kinds.BuiltIn(o.Group, o.Kind) {
		warnings.Addf(o.Locate("apiVersion"), "Kubernetes %s serves %s/%s only if it is turned on%s", version, o.Group, o.Version, servedInstead(o, version))
	}
	return warnings
}

// DroppedFrom has a warning for each field that the version drops from what a webhook adds to a pod.
func DroppedFrom(m Mutation, version kubeversion.Version) (warnings diag.List) {
	var added corev1.Pod
	// What does not decode is reported when the patch is applied.
	_ = json.Unmarshal(m.Patch, &added)
	for _, f := range dropFrom(&added.Spec, version) {
		warnings.Addf(m.Pos, "%s", f.message(version))
	}
	return warnings
}

func dropFrom(pod *corev1.PodSpec, version kubeversion.Version) []droppedField {
	d := dropper{version: version}
	d.podSpec(pod, specPath)
	return d.dropped
}

// dropper clears the fields of features that a version lacks.
type dropper struct {
	version kubeversion.Version
	dropped []droppedField
	errs    field.ErrorList
}

type droppedField struct {
	path    string
	feature kubeversion.Feature
}

func (f droppedField) message(version kubeversion.Version) string {
	if f.feature == kubeversion.Alpha {
		return fmt.Sprintf("Kubernetes %s drops %s, unless its feature gate is turned on", version, f.path)
	}
	return fmt.Sprintf("Kubernetes %s drops %s, which is kept from %s", version, f.path, f.feature.Since())
}

// drops reports whether a field that is set must go, and notes it if so.
func (d *dropper) drops(feature kubeversion.Feature, set bool, path *fieldPath) bool {
	if !set || d.version.Has(feature) {
		return false
	}
	d.dropped = append(d.dropped, droppedField{path.String(), feature})
	return true
}

func dropPointer[T any](d *dropper, feature kubeversion.Feature, value **T, path *fieldPath) {
	if d.drops(feature, *value != nil, path) {
		*value = nil
	}
}

func dropList[T any](d *dropper, feature kubeversion.Feature, list *[]T, path *fieldPath) {
	if d.drops(feature, len(*list) > 0, path) {
		*list = nil
	}
}

func (d *dropper) object(object metav1.Object) {
	switch typed := object.(type) {
	case *corev1.Pod:
		d.podSpec(&typed.Spec, specPath)
	case *batchv1.CronJob:
		d.podSpec(&typed.Spec.JobTemplate.Spec.Template.Spec, specPath.Child("jobTemplate.spec.template.spec"))
	case *appsv1.StatefulSet:
		d.statefulSet(typed)
	case *autoscalingv2.HorizontalPodAutoscaler:
		d.hpa(typed)
	case *corev1.PersistentVolumeClaim:
		d.claimSpec(&typed.Spec, specPath)
	case *corev1.PersistentVolume:
		dropPointer(d, kubeversion.VolumeAttributesClass, &typed.Spec.VolumeAttributesClassName, specPath.Child("volumeAttributesClassName"))
	case *storagev1.CSIDriver:
		dropPointer(d, kubeversion.VolumeLimitScaling, &typed.Spec.PreventPodSchedulingIfMissing, specPath.Child("preventPodSchedulingIfMissing"))
		dropPointer(d, kubeversion.CSIServiceAccountTokenSecrets, &typed.Spec.ServiceAccountTokenInSecrets, specPath.Child("serviceAccountTokenInSecrets"))
		dropPointer(d, kubeversion.MutableCSINodeAllocatableCount, &typed.Spec.NodeAllocatableUpdatePeriodSeconds, specPath.Child("nodeAllocatableUpdatePeriodSeconds"))
	default:
		d.devices(typed)
		if template := PodTemplate(typed); template != nil {
			d.podSpec(&template.Spec, templatePath.Child("spec"))
		}
	}
}

// statefulSet follows pkg/registry/apps/statefulset/strategy.go, dropStatefulSetDisabledFields.
func (d *dropper) statefulSet(set *appsv1.StatefulSet) {
	d.podSpec(&set.Spec.Template.Spec, templatePath.Child("spec"))
	// A maxUnavailable of 1 may be the default, and says what happens anyway.
	if update := set.Spec.UpdateStrategy.RollingUpdate; update != nil && update.MaxUnavailable != nil && update.MaxUnavailable.String() != "1" {
		dropPointer(d, kubeversion.MaxUnavailableStatefulSet, &update.MaxUnavailable, specPath.Child("updateStrategy.rollingUpdate.maxUnavailable"))
	}
	for i := range set.Spec.VolumeClaimTemplates {
		d.claimSpec(&set.Spec.VolumeClaimTemplates[i].Spec, specPath.Child("volumeClaimTemplates").Index(i).Child("spec"))
	}
}

// claimSpec follows pkg/api/persistentvolumeclaim/util.go, DropDisabledFields.
func (d *dropper) claimSpec(spec *corev1.PersistentVolumeClaimSpec, path *fieldPath) {
	dropPointer(d, kubeversion.VolumeAttributesClass, &spec.VolumeAttributesClassName, path.Child("volumeAttributesClassName"))
	if source := spec.DataSourceRef; source != nil && ptr.Deref(source.Namespace, "") != "" {
		dropPointer(d, kubeversion.Alpha, &spec.DataSourceRef, path.Child("dataSourceRef"))
	}
}

// hpa follows pkg/registry/autoscaling/horizontalpodautoscaler/strategy.go, dropDisabledFields.
func (d *dropper) hpa(hpa *autoscalingv2.HorizontalPodAutoscaler) {
	if behavior := hpa.Spec.Behavior; behavior != nil {
		if behavior.ScaleUp != nil {
			dropPointer(d, kubeversion.HPAConfigurableTolerance, &behavior.ScaleUp.Tolerance, specPath.Child("behavior.scaleUp.tolerance"))
		}
		if behavior.ScaleDown != nil {
			dropPointer(d, kubeversion.HPAConfigurableTolerance, &behavior.ScaleDown.Tolerance, specPath.Child("behavior.scaleDown.tolerance"))
		}
	}
	if ptr.Deref(hpa.Spec.MinReplicas, 1) == 0 && !d.version.Has(kubeversion.HPAScaleToZero) {
		detail := fmt.Sprintf("must be greater than or equal to 1 before Kubernetes %s", kubeversion.HPAScaleToZero.Since())
		d.errs = append(d.errs, field.Invalid(specPath.Child("minReplicas").field(), 0, detail))
	}
}
