package scheduler

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// binder works out, node by node, what would become of one pod's claims (volumebinding/binder.go, FindPodVolumes).
type binder struct {
	// bound has an entry with no volume for a claim whose volume is missing.
	bound []offer
	// waiting are the claims that wait for their first consumer, smallest first.
	waiting          []*waitingClaim
	unboundImmediate bool

	// nameless is scratch space.
	nameless corev1.Node
}

// offer is a volume, and the nodes that can reach it.
type offer struct {
	volume *corev1.PersistentVolume
	// nodes is nil for all.
	nodes *nodeaffinity.LazyErrorNodeSelector
}

type waitingClaim struct {
	claim *corev1.PersistentVolumeClaim
	class *storagev1.StorageClass
	// offers are best first.
	offers []offer
	// If the driver tracks its capacity, a volume must come from one of the pools.
	tracked bool
	pools   []storagePool
	// chosenPools holds, by node, the pool to take in place of the first that it reaches.
	chosenPools map[string]storagePool
}

type storagePool struct {
	*storagev1.CSIStorageCapacity
	nodes labels.Selector
}

// binding is a claim with the volume that it takes, or else the pool, if any, that one is provisioned from.
type binding struct {
	*waitingClaim
	volume *corev1.PersistentVolume
	pool   *storagev1.CSIStorageCapacity
}

func newBinder(st *cluster.State, uses []claimUse) (b binder) {
	for _, use := range uses {
		switch claim := use.claim; {
		case claim == nil:
		case isBound(claim):
			b.bound = append(b.bound, newOffer(volumeNamed(st, claim.Spec.VolumeName)))
		case claim.Spec.VolumeName != "" || !waitsForConsumer(classOf(st, claim)):
			b.unboundImmediate = true
		case !slices.ContainsFunc(b.waiting, func(w *waitingClaim) bool { return w.claim == claim }):
			b.waiting = append(b.waiting, newWaitingClaim(st, claim))
		}
	}
	slices.SortStableFunc(b.waiting, func(x, y *waitingClaim) int {
		return x.claim.Spec.Resources.Requests.Storage().Cmp(*y.claim.Spec.Resources.Requests.Storage())
	})
	return b
}

func newOffer(pv *corev1.PersistentVolume) offer {
	if pv == nil || pv.Spec.NodeAffinity == nil || pv.Spec.NodeAffinity.Required == nil {
		return offer{volume: pv}
	}
	return offer{pv, nodeaffinity.NewLazyErrorNodeSelector(pv.Spec.NodeAffinity.Required)}
}

// reaches goes by the node's labels alone: a volume's matchFields are never held against it.
func (b *binder) reaches(o offer, node *corev1.Node) bool {
	if o.nodes == nil {
		return true
	}
	b.nameless.Labels = node.Labels
	matches, _ := o.nodes.Match(&b.nameless)
	return matches
}

func newWaitingClaim(st *cluster.State, claim *corev1.PersistentVolumeClaim) *waitingClaim {
	w := &waitingClaim{claim: claim, class: classOf(st, claim)}
	for _, pv := range volumesFor(st, claim) {
		if volume.GetPersistentVolumeClass(pv) == w.class.Name {
			w.offers = append(w.offers, newOffer(pv))
		}
	}
	size, sized := claim.Spec.Resources.Requests[corev1.ResourceStorage]
	driver := cluster.Typed[*storagev1.CSIDriver](st, cluster.CSIDrivers, "", w.class.Provisioner)
	if w.tracked = sized && driver != nil && ptr.Deref(driver.Spec.StorageCapacity, false); !w.tracked {
		return w
	}
	for _, o := range st.Objects(cluster.CSIStorageCapacities) {
		pool := o.Typed.(*storagev1.CSIStorageCapacity)
		if largest := cmp.Or(pool.MaximumVolumeSize, pool.Capacity); pool.StorageClassName == w.class.Name && largest != nil && largest.Value() >= size.Value() {
			w.pools = append(w.pools, storagePool{pool, cluster.ParseSelector(pool.NodeTopology)})
		}
	}
	return w
}

// volumesFor lists the volumes that could serve a claim, smallest first and then by name.
// If one is set aside for it, that is the only one.
func volumesFor(st *cluster.State, claim *corev1.PersistentVolumeClaim) (found []*corev1.PersistentVolume) {
	class, selector := volume.GetPersistentVolumeClaimClass(claim), labels.Everything()
	if claim.Spec.Selector != nil {
		selector = cluster.ParseSelector(claim.Spec.Selector)
	}
	for _, o := range st.VolumesClaimedBy(claim.Namespace, claim.Name) {
		if pv := o.Typed.(*corev1.PersistentVolume); isSetAside(pv, claim) && canHold(pv, claim) {
			return []*corev1.PersistentVolume{pv}
		}
	}
	for _, o := range st.UnclaimedVolumes() {
		if pv := o.Typed.(*corev1.PersistentVolume); volume.GetPersistentVolumeClass(pv) == class && isAvailable(pv) && canHold(pv, claim) &&
			volume.CheckAccessModes(claim, pv) && selector.Matches(labels.Set(pv.Labels)) {
			found = append(found, pv)
		}
	}
	slices.SortStableFunc(found, compareCapacity)
	return found
}

func compareCapacity(a, b *corev1.PersistentVolume) int {
	return a.Spec.Capacity.Storage().Cmp(*b.Spec.Capacity.Storage())
}

func isSetAside(pv *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	return volume.IsVolumeBoundToClaim(pv, claim) && pv.Status.Phase != corev1.VolumeReleased
}

// isAvailable takes a volume that was written with no status to be so, as its controller soon would.
func isAvailable(pv *corev1.PersistentVolume) bool {
	return pv.Status.Phase == "" || pv.Status.Phase == corev1.VolumePending || pv.Status.Phase == corev1.VolumeAvailable
}

func canHold(pv *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	return pv.DeletionTimestamp == nil && pv.Spec.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) >= 0 &&
		!volume.CheckVolumeModeMismatches(&claim.Spec, &pv.Spec) &&
		ptr.Deref(pv.Spec.VolumeAttributesClassName, "") == ptr.Deref(claim.Spec.VolumeAttributesClassName, "")
}

func (b *binder) checkBound(node *corev1.Node) (reason string) {
	for _, o := range b.bound {
		if o.volume == nil {
			return reasonVolumeMissing
		}
		if !b.reaches(o, node) {
			return reasonVolumeAffinity
		}
	}
	return ""
}

// arrange finds a volume or a provisioner for each waiting claim, or gives the reason why not.
func (b *binder) arrange(node *corev1.Node) (bindings []binding, reason string) {
	var underway, unmatched []*waitingClaim
	for _, w := range b.waiting {
		if selected, has := w.claim.Annotations[volume.AnnSelectedNode]; has {
			if selected != node.Name {
				return nil, reasonNoVolume
			}
			underway = append(underway, w)
			continue
		}
		i := slices.IndexFunc(w.offers, func(o offer) bool {
			return b.reaches(o, node) && !slices.ContainsFunc(bindings, func(taken binding) bool { return taken.volume == o.volume })
		})
		if i < 0 {
			unmatched = append(unmatched, w)
		} else {
			bindings = append(bindings, binding{waitingClaim: w, volume: w.offers[i].volume})
		}
	}
	for _, w := range append(underway, unmatched...) {
		if !provisions(w.class) || !allowsNode(w.class, node) {
			return nil, reasonNoVolume
		}
		provision := binding{waitingClaim: w}
		if w.tracked {
			i := slices.IndexFunc(w.pools, func(pool storagePool) bool { return pool.nodes.Matches(labels.Set(node.Labels)) })
			if i < 0 {
				return nil, reasonNoSpace
			}
			provision.pool = cmp.Or(w.chosenPools[node.Name].CSIStorageCapacity, w.pools[i].CSIStorageCapacity)
		}
		bindings = append(bindings, provision)
	}
	return bindings, ""
}

func provisions(class *storagev1.StorageClass) bool {
	return class != nil && class.Provisioner != "" && class.Provisioner != volume.NotSupportedProvisioner
}

func allowsNode(class *storagev1.StorageClass, node *corev1.Node) bool {
	fails := func(r corev1.TopologySelectorLabelRequirement) bool {
		value, has := node.Labels[r.Key]
		return !has || !slices.Contains(r.Values, value)
	}
	return len(class.AllowedTopologies) == 0 || slices.ContainsFunc(class.AllowedTopologies, func(term corev1.TopologySelectorTerm) bool {
		return len(term.MatchLabelExpressions) > 0 && !slices.ContainsFunc(term.MatchLabelExpressions, fails)
	})
}
