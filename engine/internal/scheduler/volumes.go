package scheduler

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// What the four volume plugins share. Claims change with each binding and may be named after the
// pod, so each plugin reads them again in its PreFilter.

type claimUse struct {
	name      string
	ephemeral bool
	// claim is nil if there is none of that name.
	claim *corev1.PersistentVolumeClaim
}

// neitherHasStorage is the volume plugins' victimComparer.
func neitherHasStorage(a, b *cluster.Template) bool { return !hasStorage(a.Pod) && !hasStorage(b.Pod) }

// hasStorage reports whether any of a pod's volumes bears on scheduling.
func hasStorage(pod *corev1.Pod) bool {
	for i := range pod.Spec.Volumes {
		v := &pod.Spec.Volumes[i]
		if v.PersistentVolumeClaim != nil || v.Ephemeral != nil || isDisk(v) || inlineAttachment(v).driver != "" {
			return true
		}
	}
	return false
}

// claimsOf lists a pod's claims in the order written.
func claimsOf(st *cluster.State, pod *cluster.Pod) (uses []claimUse) {
	volumes := pod.Template.Pod.Spec.Volumes
	for i := range volumes {
		var use claimUse
		switch v := &volumes[i]; {
		case v.PersistentVolumeClaim != nil:
			use.name = v.PersistentVolumeClaim.ClaimName
		case v.Ephemeral != nil:
			use.name, use.ephemeral = pod.Name+"-"+v.Name, true
		default:
			continue
		}
		use.claim = cluster.Typed[*corev1.PersistentVolumeClaim](st, cluster.Claims, pod.Template.Namespace, use.name)
		uses = append(uses, use)
	}
	return uses
}

func volumeNamed(st *cluster.State, name string) *corev1.PersistentVolume {
	return cluster.Typed[*corev1.PersistentVolume](st, cluster.Volumes, "", name)
}

func classOf(st *cluster.State, claim *corev1.PersistentVolumeClaim) *storagev1.StorageClass {
	return cluster.Typed[*storagev1.StorageClass](st, cluster.StorageClasses, "", volume.GetPersistentVolumeClaimClass(claim))
}

func waitsForConsumer(class *storagev1.StorageClass) bool {
	return class != nil && ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
}

// isBound also goes by the phase, for snapshots that leave out annotations.
func isBound(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Spec.VolumeName != "" && (metav1.HasAnnotation(claim.ObjectMeta, volume.AnnBindCompleted) || claim.Status.Phase == corev1.ClaimBound)
}

func notFound(resource, name string) string { return fmt.Sprintf("%s %q not found", resource, name) }
