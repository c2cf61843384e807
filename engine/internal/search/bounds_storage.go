package search

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

type claimName struct{ namespace, name string }

// observeObject takes in a change to the catalog, which the trials in the base do not see. binds
// says that it came with the binding of a pod.
func (s *stepProof) observeObject(o *api.Object, binds bool) {
	switch kind := o.GroupKind(); kind {
	case cluster.Claims, cluster.Volumes:
		isNewClaim := kind == cluster.Claims && s.storage[o.Key] == nil && s.room.base.State.Object(o.Key) == nil
		if s.storageEdited = s.storageEdited || !binds && !isNewClaim; s.storage[o.Key] == nil {
			s.storage[o.Key] = o
		}
	case cluster.CSINodes:
		// `replace` copies one for each new node.
		s.storageEdited = s.storageEdited || s.room.base.State.NodeNamed(o.Name) != cluster.NoNode && s.st.NodeNamed(o.Name) != cluster.NoNode
	case cluster.StorageClasses, cluster.CSIDrivers, cluster.CSIStorageCapacities:
		s.storageEdited = true
	case cluster.Namespaces:
		s.namespacesEdited = true
	}
}

// checkClaims requires that a pod's claims bear on it in the same way in every run. It reports whether one
// may tie the pod to whichever zone an earlier pod took.
func (f *fitProof) checkClaims(b *batch, n *needs) (anyZone bool) {
	base := f.room.base.State
	for _, name := range n.claims {
		key := cluster.KeyOf(cluster.Claims, n.Namespace, name)
		o := base.Object(key)
		if o == nil && f.storage[key] != nil {
			o = f.storage[key]
			f.room.trial.PutObject(o)
		}
		if f.meets(claimVaries, o == nil || f.storageEdited); o == nil {
			continue
		}
		claim, users := o.Typed.(*corev1.PersistentVolumeClaim), f.users[claimName{n.Namespace, name}]
		modes := claim.Spec.AccessModes
		if claim.Spec.VolumeName != "" {
			volumeKey := cluster.KeyOf(cluster.Volumes, "", claim.Spec.VolumeName)
			f.meets(claimVaries, f.storage[key] != nil || f.storage[volumeKey] != nil)
			if pv := base.Object(volumeKey); pv != nil && !slices.Contains(modes, corev1.ReadWriteOncePod) {
				modes = pv.Typed.(*corev1.PersistentVolume).Spec.AccessModes
			}
		} else if class := f.provisioner(claim); class == nil {
			f.meets(claimVaries, true)
		} else if b.remade || b.count > 1 || len(users) > 1 {
			f.meets(claimVaries, cluster.Local(class))
			anyZone = anyZone || cluster.Zonal(class)
		}
		shareable := slices.Contains(modes, corev1.ReadWriteMany) || slices.Contains(modes, corev1.ReadOnlyMany)
		f.meets(claimShared, !shareable && !f.takeTurns(b, users))
	}
	return anyZone
}

// provisioner is the class that makes a volume for a claim where its first pod lands. It is nil if the
// claim could get one in any other way.
func (f *fitProof) provisioner(claim *corev1.PersistentVolumeClaim) *storagev1.StorageClass {
	base, name := f.room.base.State, volume.GetPersistentVolumeClaimClass(claim)
	o, volumes := base.Object(cluster.KeyOf(cluster.StorageClasses, "", name)), base.Objects(cluster.Volumes)
	f.work += int64(len(volumes)) / 8
	if o == nil || metav1.HasAnnotation(claim.ObjectMeta, volume.AnnSelectedNode) || slices.ContainsFunc(volumes, func(o *api.Object) bool {
		pv := o.Typed.(*corev1.PersistentVolume)
		ref := pv.Spec.ClaimRef
		return ref == nil && volume.GetPersistentVolumeClass(pv) == name || ref != nil && ref.Name == claim.Name && ref.Namespace == claim.Namespace
	}) {
		return nil
	}
	return o.Typed.(*storagev1.StorageClass)
}

// takeTurns reports whether each of the pods that use a claim is deleted before the next needs it.
func (f *fitProof) takeTurns(b *batch, users []int) bool {
	base, top := f.room.base.State, &f.st.Workloads[b.top]
	var shown, created int64
	alike := true
	note := func(st *cluster.State, p *cluster.Pod) {
		alike = alike && st.Top(p.Owner) == b.top && p.Ordinal == b.pod.Ordinal
	}
	for _, pod := range slices.Compact(slices.Sorted(base.PodsSharingClaims(b.pod.Template))) {
		if p := &base.Pods[pod]; !p.Pending() {
			shown++
			note(base, p)
		}
	}
	for _, i := range users {
		created += f.batches[i].created
		note(f.st, &f.batches[i].pod)
	}
	if top.Traits().Ordinals {
		return alike
	}
	deployment, ok := top.Typed.(*appsv1.Deployment)
	recreates := ok && isDeployment(top) && deployment.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType && top.Replicas == 1 && shown <= 1 && b.created <= 1
	// A pod on a failed node keeps its volume.
	return alike && f.loss != failure && (shown+created <= 1 || recreates)
}
