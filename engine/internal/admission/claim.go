package admission

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	volumehelper "k8s.io/component-helpers/storage/volume"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// AdmitClaim takes a new claim through the API server: the default StorageClass, LimitRanges and
// quotas. It gives a copy. A claim that exists already is charged only for its growth.
func AdmitClaim(st *cluster.State, o *api.Object) (*api.Object, error) {
	admitted, claim := *o, o.Typed.(*corev1.PersistentVolumeClaim).DeepCopy()
	admitted.Typed = claim
	setDefaults(claim)
	if !volumehelper.PersistentVolumeClaimHasClass(claim) && (!o.Live || claim.Spec.VolumeName == "") {
		if class := defaultStorageClass(st); class != nil {
			claim.Spec.StorageClassName = new(class.Name)
		}
	}
	if o.Live {
		return &admitted, nil
	}
	if err := enforceClaimLimits(st, claim); err != nil {
		return nil, err
	}
	requested := claimUsage(claim)
	if existing := st.Object(o.Key); existing != nil {
		for name, before := range claimUsage(existing.Typed.(*corev1.PersistentVolumeClaim)) {
			growth := requested[name].DeepCopy()
			growth.Sub(before)
			if requested[name] = growth; growth.Sign() < 0 {
				delete(requested, name)
			}
		}
	}
	for _, q := range st.ObjectsIn(cluster.Quotas, claim.Namespace) {
		if quota := q.Typed.(*corev1.ResourceQuota); claimInScope(quota, claim) {
			if err := checkRoom(quota, requested, usedByClaims(st, quota)); err != nil {
				return nil, err
			}
		}
	}
	return &admitted, nil
}

// defaultStorageClass is the newest class that is marked so, and of equally new ones the first by name.
func defaultStorageClass(st *cluster.State) (newest *storagev1.StorageClass) {
	for _, o := range st.Objects(cluster.StorageClasses) {
		class := o.Typed.(*storagev1.StorageClass)
		marked := class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" ||
			class.Annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true"
		if marked && (newest == nil || isNewer(class, newest)) {
			newest = class
		}
	}
	return newest
}

// isNewer counts a class with no timestamp as made just now.
func isNewer(a, b *storagev1.StorageClass) bool {
	return !b.CreationTimestamp.IsZero() && (a.CreationTimestamp.IsZero() || a.CreationTimestamp.After(b.CreationTimestamp.Time))
}

func usedByClaims(st *cluster.State, quota *corev1.ResourceQuota) corev1.ResourceList {
	used := corev1.ResourceList{}
	for _, o := range st.ObjectsIn(cluster.Claims, quota.Namespace) {
		if claim := o.Typed.(*corev1.PersistentVolumeClaim); claimInScope(quota, claim) {
			charge(used, quota, claimUsage(claim), 1)
		}
	}
	return used
}

func claimUsage(claim *corev1.PersistentVolumeClaim) corev1.ResourceList {
	size := claim.Spec.Resources.Requests[corev1.ResourceStorage]
	usage := corev1.ResourceList{
		corev1.ResourcePersistentVolumeClaims: one, "count/persistentvolumeclaims": one, corev1.ResourceRequestsStorage: size,
	}
	if class := volumehelper.GetPersistentVolumeClaimClass(claim); class != "" {
		prefix := corev1.ResourceName(class + ".storageclass.storage.k8s.io/")
		usage[prefix+corev1.ResourcePersistentVolumeClaims], usage[prefix+corev1.ResourceRequestsStorage] = one, size
	}
	return usage
}
