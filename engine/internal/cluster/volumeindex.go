package cluster

import (
	"cmp"
	"slices"
	"sort"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
)

// volumeIndex lists the catalog's volumes by their claimRef, and then by name. Clones share it until one writes.
type volumeIndex struct {
	volumes []*api.Object `state:"derived"`
	owned   bool          `state:"cache"`
}

func claimRefOf(volume *api.Object) *corev1.ObjectReference {
	return volume.Typed.(*corev1.PersistentVolume).Spec.ClaimRef
}

// compareClaimRefs puts nil first.
func compareClaimRefs(a, b *corev1.ObjectReference) int {
	switch {
	case a == b:
		return 0
	case a == nil:
		return -1
	case b == nil:
		return 1
	}
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

func (x *volumeIndex) find(volume *api.Object) (int, bool) {
	return slices.BinarySearchFunc(x.volumes, volume, func(a, b *api.Object) int {
		return cmp.Or(compareClaimRefs(claimRefOf(a), claimRefOf(b)), cmp.Compare(a.Name, b.Name))
	})
}

// replace takes nil for a volume that is not there.
func (x *volumeIndex) replace(was, now *api.Object) {
	if !x.owned {
		x.volumes, x.owned = slices.Clone(x.volumes), true
	}
	if was != nil {
		i, _ := x.find(was)
		if now != nil && compareClaimRefs(claimRefOf(was), claimRefOf(now)) == 0 {
			x.volumes[i] = now
			return
		}
		x.volumes = slices.Delete(x.volumes, i, i+1)
	}
	if now != nil {
		i, _ := x.find(now)
		x.volumes = slices.Insert(x.volumes, i, now)
	}
}

func (x *volumeIndex) with(ref *corev1.ObjectReference) []*api.Object {
	rest := x.volumes[sort.Search(len(x.volumes), func(i int) bool { return compareClaimRefs(claimRefOf(x.volumes[i]), ref) >= 0 }):]
	return rest[:sort.Search(len(rest), func(i int) bool { return compareClaimRefs(claimRefOf(rest[i]), ref) > 0 })]
}

// VolumesClaimedBy lists, by name, the volumes whose claimRef names a claim. The list lasts until a volume next changes.
func (s *State) VolumesClaimedBy(namespace, name string) []*api.Object {
	return s.catalog.byClaimRef.with(&corev1.ObjectReference{Namespace: namespace, Name: name})
}

// UnclaimedVolumes is VolumesClaimedBy for those with no claimRef.
func (s *State) UnclaimedVolumes() []*api.Object { return s.catalog.byClaimRef.with(nil) }
