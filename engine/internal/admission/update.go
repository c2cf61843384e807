package admission

import (
	"cmp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// RestartedAt is the annotation that `kubectl rollout restart` puts on a template.
const RestartedAt = "kubectl.kubernetes.io/restartedAt"

// Merge gives what `kubectl apply` makes of two prepared objects: the updated one, with what others
// have set on the old one. That is the stamp of a restart, and the binding of a claim or a volume.
func Merge(old, updated *api.Object) *api.Object {
	merged := *updated
	edit := func() metav1.Object {
		merged.Typed = updated.Typed.(runtime.Object).DeepCopyObject().(metav1.Object)
		return merged.Typed
	}
	switch was := old.Typed.(type) {
	case *corev1.PersistentVolumeClaim:
		claim := edit().(*corev1.PersistentVolumeClaim)
		claim.Status = was.Status
		setIfZero(&claim.Spec.VolumeName, was.Spec.VolumeName)
		setIfZero(&claim.Spec.StorageClassName, was.Spec.StorageClassName)
		keepBindingAnnotations(&claim.ObjectMeta, was.Annotations)
	case *corev1.PersistentVolume:
		volume := edit().(*corev1.PersistentVolume)
		volume.Status = was.Status
		volume.Spec.ClaimRef = cmp.Or(was.Spec.ClaimRef, volume.Spec.ClaimRef)
		keepBindingAnnotations(&volume.ObjectMeta, was.Annotations)
	default:
		before, after := PodTemplate(old.Typed), PodTemplate(updated.Typed)
		if before != nil && after != nil && before.Annotations[RestartedAt] != "" && after.Annotations[RestartedAt] == "" {
			metav1.SetMetaDataAnnotation(&PodTemplate(edit()).ObjectMeta, RestartedAt, before.Annotations[RestartedAt])
		}
	}
	return &merged
}

func keepBindingAnnotations(meta *metav1.ObjectMeta, old map[string]string) {
	for key, value := range old {
		if strings.HasPrefix(key, "pv.kubernetes.io/") || strings.HasPrefix(key, "volume.kubernetes.io/") {
			metav1.SetMetaDataAnnotation(meta, key, value)
		}
	}
}

// Recreated reports whether a deployment tool deletes an object and makes it anew, instead of updating it.
func Recreated(o *api.Object) bool {
	annotations := o.Typed.GetAnnotations()
	job, isJob := o.Typed.(*batchv1.Job)
	return isJob && job.Spec.TTLSecondsAfterFinished != nil ||
		annotations["helm.sh/hook"] != "" || annotations["argocd.argoproj.io/hook"] != "" ||
		strings.Contains(annotations["argocd.argoproj.io/sync-options"], "Force=true") ||
		strings.EqualFold(annotations["kustomize.toolkit.fluxcd.io/force"], "enabled")
}

// ValidateUpdate reports the changes between two prepared objects that the API server would refuse.
func ValidateUpdate(old, updated *api.Object) diag.List {
	// A custom kind has rules of its own, and a ReplicationController may change its selector.
	builtIn := !strings.Contains(updated.Group, ".") || strings.HasSuffix(updated.Group, ".k8s.io")
	if !builtIn || updated.Kind == "ReplicationController" || Recreated(updated) {
		return nil
	}
	var v validator
	selectorPath := specPath.Child("selector")
	switch now := updated.Typed.(type) {
	case *appsv1.Deployment:
		v.immutable(old.Typed.(*appsv1.Deployment).Spec.Selector, now.Spec.Selector, selectorPath)
	case *appsv1.ReplicaSet:
		v.immutable(old.Typed.(*appsv1.ReplicaSet).Spec.Selector, now.Spec.Selector, selectorPath)
	case *appsv1.DaemonSet:
		v.immutable(old.Typed.(*appsv1.DaemonSet).Spec.Selector, now.Spec.Selector, selectorPath)
	case *appsv1.StatefulSet:
		was := &old.Typed.(*appsv1.StatefulSet).Spec
		v.immutable(was.Selector, now.Spec.Selector, selectorPath)
		v.immutable(was.ServiceName, now.Spec.ServiceName, specPath.Child("serviceName"))
		v.immutable(was.PodManagementPolicy, now.Spec.PodManagementPolicy, specPath.Child("podManagementPolicy"))
		v.immutable(claimSpecs(was), claimSpecs(&now.Spec), specPath.Child("volumeClaimTemplates"))
	case *batchv1.Job:
		if was := &old.Typed.(*batchv1.Job).Spec; !*was.Suspend {
			v.immutable(TemplateDigest(&was.Template), TemplateDigest(&now.Spec.Template), templatePath)
		}
	case *corev1.Pod:
		v.podUpdate(&old.Typed.(*corev1.Pod).Spec, &now.Spec, old.Live)
	case *corev1.PersistentVolumeClaim:
		was := &old.Typed.(*corev1.PersistentVolumeClaim).Spec
		v.immutable(was.AccessModes, now.Spec.AccessModes, specPath.Child("accessModes"))
		if was.StorageClassName != nil && now.Spec.StorageClassName != nil {
			v.immutable(was.StorageClassName, now.Spec.StorageClassName, specPath.Child("storageClassName"))
		}
	case *schedulingv1.PriorityClass:
		was := old.Typed.(*schedulingv1.PriorityClass)
		v.forbiddenIf(was.Value != now.Value, field.NewPath("value"), "may not be changed in an update.")
		v.immutable(was.PreemptionPolicy, now.PreemptionPolicy, field.NewPath("preemptionPolicy"))
	case *storagev1.StorageClass:
		was := old.Typed.(*storagev1.StorageClass)
		v.immutable(was.Provisioner, now.Provisioner, field.NewPath("provisioner"))
		v.immutable(was.VolumeBindingMode, now.VolumeBindingMode, field.NewPath("volumeBindingMode"))
	}
	return locate(updated, v.errs)
}

func (v *validator) immutable(was, now any, path *field.Path) {
	v.invalidIf(!equality.Semantic.DeepEqual(was, now), path, field.OmitValueType{}, "field is immutable")
}

func claimSpecs(set *appsv1.StatefulSetSpec) map[string]corev1.PersistentVolumeClaimSpec {
	specs := map[string]corev1.PersistentVolumeClaimSpec{}
	for _, claim := range set.VolumeClaimTemplates {
		specs[claim.Name] = claim.Spec
	}
	return specs
}

// podUpdate checks a bare pod. A live one has been through admission, so it may hold more than was written.
func (v *validator) podUpdate(was, now *corev1.PodSpec, live bool) {
	fixed := func(name string, was, now any) {
		same := equality.Semantic.DeepEqual(was, now) || live && equality.Semantic.DeepDerivative(now, was)
		v.forbiddenIf(!same, specPath.Child(name), "pod updates may not change this field; delete the pod first")
	}
	resources := func(spec *corev1.PodSpec) map[string]corev1.ResourceRequirements {
		byName := map[string]corev1.ResourceRequirements{}
		for c := range Containers(spec) {
			byName[c.Name] = c.Resources
		}
		return byName
	}
	fixed("containers", resources(was), resources(now))
	fixed("resources", was.Resources, now.Resources)
	fixed("priorityClassName", was.PriorityClassName, now.PriorityClassName)
	fixed("schedulerName", was.SchedulerName, now.SchedulerName)
	fixed("topologySpreadConstraints", was.TopologySpreadConstraints, now.TopologySpreadConstraints)
	if len(was.SchedulingGates) == 0 {
		fixed("nodeSelector", was.NodeSelector, now.NodeSelector)
		fixed("affinity", was.Affinity, now.Affinity)
	}
}
