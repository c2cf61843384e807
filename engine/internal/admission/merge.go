package admission

import (
	"cmp"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/schedtest/sched-test/engine/internal/api"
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
