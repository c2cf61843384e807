package claims

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// remove deletes a claim. It also deletes its volume, or releases it if its policy is to retain it.
func remove(st *cluster.State, key api.Key) {
	claim := st.Object(key)
	if claim == nil {
		return
	}
	st.RemoveObject(key)
	o := st.Object(cluster.KeyOf(cluster.Volumes, "", claim.Typed.(*corev1.PersistentVolumeClaim).Spec.VolumeName))
	if o == nil {
		return
	}
	volume := o.Typed.(*corev1.PersistentVolume).DeepCopy()
	if volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete {
		st.RemoveObject(o.Key)
		return
	}
	// The UID keeps a new claim of the same name from binding to it.
	volume.Status.Phase = corev1.VolumeReleased
	volume.Spec.ClaimRef = &corev1.ObjectReference{Kind: key.Kind, Namespace: key.Namespace, Name: key.Name, UID: "deleted"}
	st.PutObject(o.With(volume))
}

// DeleteVolume deletes a volume. One that is bound stays until its claim is gone.
func DeleteVolume(st *cluster.State, key api.Key) {
	o := st.Object(key)
	if o == nil {
		return
	}
	volume := o.Typed.(*corev1.PersistentVolume).DeepCopy()
	owner := ptr.Deref(volume.Spec.ClaimRef, corev1.ObjectReference{})
	claim := st.Object(cluster.KeyOf(cluster.Claims, owner.Namespace, owner.Name))
	if claim == nil || claim.Typed.(*corev1.PersistentVolumeClaim).Spec.VolumeName != key.Name {
		st.RemoveObject(key)
		return
	}
	volume.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimDelete
	st.PutObject(o.With(volume))
}
