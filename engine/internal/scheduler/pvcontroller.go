package scheduler

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// BindImmediateClaims does the PersistentVolume controller's work. It reclaims the volumes of deleted
// claims, and binds or provisions the claims that do not wait for a pod
// (pkg/controller/volume/persistentvolume/pv_controller.go, syncUnboundClaim).
func BindImmediateClaims(st *cluster.State, ch choice.Chooser) {
	syncStorage(st, slices.Clone(st.Objects(cluster.Volumes)), slices.Clone(st.Objects(cluster.Claims)), ch)
}

// BindChangedClaims is BindImmediateClaims where only some claims, volumes and classes have changed since that last began.
func BindChangedClaims(st *cluster.State, changed []*api.Object, ch choice.Chooser) {
	var volumes, claims []*api.Object
	for _, o := range changed {
		switch now := st.Object(o.Key); {
		case o.GroupKind() == cluster.Claims && now == nil:
			volumes = append(volumes, st.VolumesClaimedBy(o.Namespace, o.Name)...)
		case o.GroupKind() == cluster.Claims:
			claims = append(claims, now)
		case o.GroupKind() == cluster.Volumes && now == nil:
		case o.GroupKind() == cluster.Volumes && now.Typed.(*corev1.PersistentVolume).Spec.ClaimRef != nil:
			volumes = append(volumes, now)
			ref := now.Typed.(*corev1.PersistentVolume).Spec.ClaimRef
			if claim := st.Object(cluster.KeyOf(cluster.Claims, ref.Namespace, ref.Name)); claim != nil {
				claims = append(claims, claim)
			}
		default:
			// A class, or a volume that is free, may serve any claim.
			BindImmediateClaims(st, ch)
			return
		}
	}
	for _, list := range []*[]*api.Object{&volumes, &claims} {
		slices.SortFunc(*list, func(a, b *api.Object) int {
			return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
		})
		*list = slices.Compact(*list)
	}
	syncStorage(st, volumes, claims, ch)
}

// syncStorage takes some volumes and claims, each in order of name.
func syncStorage(st *cluster.State, volumes, claims []*api.Object, ch choice.Chooser) {
	for _, o := range slices.Backward(volumes) {
		reclaim(st, o)
	}
	anyUnclaimed, version := len(st.UnclaimedVolumes()) > 0, st.ObjectVersion
	// Claims that name their volume go first, so that no other takes it.
	for _, named := range []bool{true, false} {
		if !named && anyUnclaimed {
			bindRivals(st, ch)
		}
		for _, o := range claims {
			if st.ObjectVersion != version {
				o = st.Object(o.Key)
			}
			switch claim := o.Typed.(*corev1.PersistentVolumeClaim); {
			case named != (claim.Spec.VolumeName != "") || claim.DeletionTimestamp != nil:
			case isBound(claim) && !anyUnclaimed:
			case named:
				bindNamed(st, claim)
			default:
				bindUnnamed(st, claim, ch)
			}
		}
	}
}

func bindNamed(st *cluster.State, claim *corev1.PersistentVolumeClaim) {
	switch pv := volumeNamed(st, claim.Spec.VolumeName); {
	case pv == nil:
	case pv.Spec.ClaimRef != nil:
		if !isBound(claim) && isSetAside(pv, claim) {
			bindClaim(st, claim, pv)
		}
	case isBound(claim),
		canHold(pv, claim) && volume.CheckAccessModes(claim, pv) && volume.GetPersistentVolumeClass(pv) == volume.GetPersistentVolumeClaimClass(claim):
		bindClaim(st, claim, pv)
	}
}

func bindUnnamed(st *cluster.State, claim *corev1.PersistentVolumeClaim, ch choice.Chooser) {
	class, found := classOf(st, claim), volumesFor(st, claim)
	switch {
	case len(found) > 0 && found[0].Spec.ClaimRef != nil:
		bindClaim(st, claim, found[0])
	case waitsForConsumer(class):
	case len(found) > 0:
		bindClaim(st, claim, chooseVolume(claim, bestVolumes(found), ch))
	case provisions(class):
		bindClaim(st, claim, provision(st, claim, class))
	}
}

// bindClaimsOf settles the claims of a pod that goes to a node.
func bindClaimsOf(st *cluster.State, pod *cluster.Pod, node *corev1.Node, ch choice.Chooser) {
	uses := claimsOf(st, pod)
	if len(uses) == 0 {
		return
	}
	b := newBinder(st, uses)
	b.chooseVolumes(node, ch)
	bindings, _ := b.arrange(node)
	for _, binding := range bindings {
		if binding.volume == nil {
			binding.volume = provision(st, binding.claim, binding.class)
		}
		bindClaim(st, binding.claim, binding.volume)
	}
	for _, use := range claimsOf(st, pod) {
		if use.claim != nil {
			anchor(st, volumeNamed(st, use.claim.Spec.VolumeName), node)
		}
	}
}

func bindClaim(st *cluster.State, claim *corev1.PersistentVolumeClaim, pv *corev1.PersistentVolume) {
	claim, pv = claim.DeepCopy(), pv.DeepCopy()
	pv.Spec.ClaimRef = &corev1.ObjectReference{APIVersion: "v1", Kind: cluster.Claims.Kind, Namespace: claim.Namespace, Name: claim.Name}
	pv.Status.Phase = corev1.VolumeBound
	claim.Spec.VolumeName = pv.Name
	claim.Status.Phase, claim.Status.AccessModes, claim.Status.Capacity = corev1.ClaimBound, pv.Spec.AccessModes, pv.Spec.Capacity
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnBindCompleted, "yes")
	put(st, cluster.Volumes.Kind, pv)
	put(st, cluster.Claims.Kind, claim)
}

// put stores a core object, keeping the position of the one it replaces.
func put(st *cluster.State, kind string, typed metav1.Object) {
	o := api.Object{Key: api.Key{Kind: kind, Namespace: typed.GetNamespace(), Name: typed.GetName()}, Version: "v1"}
	if old := st.Object(o.Key); old != nil {
		o = *old
	}
	o.Typed, o.Raw = typed, nil
	st.PutObject(&o)
}

// reclaim deletes or releases a volume if its claim is gone.
func reclaim(st *cluster.State, o *api.Object) {
	pv := o.Typed.(*corev1.PersistentVolume)
	switch ref := pv.Spec.ClaimRef; {
	case pv.Status.Phase != corev1.VolumeBound || ref == nil || st.Object(cluster.KeyOf(cluster.Claims, ref.Namespace, ref.Name)) != nil:
	case pv.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete:
		st.RemoveObject(o.Key)
	default:
		pv = pv.DeepCopy()
		pv.Status.Phase = corev1.VolumeReleased
		put(st, o.Kind, pv)
	}
}

// freeVolumeName is made from the claim's name, so that it is the same whatever came before.
func freeVolumeName(st *cluster.State, claim *corev1.PersistentVolumeClaim) string {
	stem := "pvc-" + claim.Namespace + "-" + claim.Name
	name := stem
	for n := 2; volumeNamed(st, name) != nil; n++ {
		name = stem + "-" + strconv.Itoa(n)
	}
	return name
}
