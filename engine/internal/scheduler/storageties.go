package scheduler

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Kubernetes reads volumes, claims and storage capacities from caches that have no order. This file
// puts to the Chooser those of the resulting ties that can change an outcome.

// choose asks about the options that are unlike all before them.
func choose[T any](ch choice.Chooser, what string, tied []T, name func(T) string, alike func(a, b T) bool) T {
	var options []T
	var names []string
	for _, x := range tied {
		if !slices.ContainsFunc(options, func(other T) bool { return alike(x, other) }) {
			options, names = append(options, x), append(names, name(x))
		}
	}
	if len(options) == 1 {
		return options[0]
	}
	return options[ch.Option(choice.Tie{Kind: choice.Other, Pod: cluster.NoPod, What: what}, names)]
}

func fullName(claim *corev1.PersistentVolumeClaim) string { return claim.Namespace + "/" + claim.Name }

func chooseVolume(claim *corev1.PersistentVolumeClaim, tied []*corev1.PersistentVolume, ch choice.Chooser) *corev1.PersistentVolume {
	if ch.Canonical() {
		return tied[0]
	}
	return choose(ch, "the volume of claim "+fullName(claim), tied, (*corev1.PersistentVolume).GetName, volumesAlike)
}

// volumesAlike compares where volumes of one class and size can be used, and for whom.
func volumesAlike(a, b *corev1.PersistentVolume) bool {
	driver := func(pv *corev1.PersistentVolume) string {
		return ptr.Deref(pv.Spec.CSI, corev1.CSIPersistentVolumeSource{}).Driver
	}
	return maps.Equal(a.Labels, b.Labels) && slices.Equal(a.Spec.AccessModes, b.Spec.AccessModes) && driver(a) == driver(b) &&
		equality.Semantic.DeepEqual(a.Spec.NodeAffinity, b.Spec.NodeAffinity)
}

// bestVolumes keeps, of those with the fewest access modes, the smallest.
func bestVolumes(found []*corev1.PersistentVolume) []*corev1.PersistentVolume {
	compare := func(a, b *corev1.PersistentVolume) int {
		return cmp.Or(cmp.Compare(len(a.Spec.AccessModes), len(b.Spec.AccessModes)), compareCapacity(a, b))
	}
	best := slices.MinFunc(found, compare)
	return slices.DeleteFunc(slices.Clone(found), func(pv *corev1.PersistentVolume) bool { return compare(pv, best) != 0 })
}

// chooseVolumes settles which of equally small volumes each waiting claim takes on a node. A volume
// whose loss would leave another of the claims with nothing is no option, since the pod did fit.
func (b *binder) chooseVolumes(node *corev1.Node, ch choice.Chooser) {
	if ch.Canonical() {
		return
	}
	for _, w := range b.waiting {
		first := b.volumeOf(w, node)
		if first == nil {
			continue
		}
		offers := w.offers
		var tied []*corev1.PersistentVolume
		for _, o := range offers {
			if w.offers = []offer{o}; compareCapacity(o.volume, first) == 0 && b.volumeOf(w, node) == o.volume {
				tied = append(tied, o.volume)
			}
		}
		w.offers = []offer{newOffer(chooseVolume(w.claim, tied, ch))}
	}
}

// volumeOf is the existing volume that a claim would take on a node, or nil.
func (b *binder) volumeOf(w *waitingClaim, node *corev1.Node) *corev1.PersistentVolume {
	bindings, _ := b.arrange(node)
	for _, binding := range bindings {
		if binding.waitingClaim == w {
			return binding.volume
		}
	}
	return nil
}

// breakTies settles, for each node that fits, which of the storage capacities that it reaches gives its score.
func (pl *volumeBinding) breakTies(ch choice.Chooser) {
	f := pl.f
	if ch.Canonical() {
		return
	}
	for _, w := range pl.binder.waiting {
		if len(w.pools) < 2 {
			continue
		}
		var nodes []cluster.NodeID
		f.forEachNode(func(id cluster.NodeID) { nodes = append(nodes, id) })
		f.s.st.SortNodes(nodes)
		w.chosenPools = map[string]storagePool{}
		for _, id := range nodes {
			node := f.s.st.Nodes[id].Object
			reached := slices.DeleteFunc(slices.Clone(w.pools), func(pool storagePool) bool { return !pool.nodes.Matches(labels.Set(node.Labels)) })
			if len(reached) < 2 || f.evaluateNode(f.s.at(id)) != success {
				continue
			}
			what := fmt.Sprintf("the storage capacity that scores %s for claim %s", node.Name, fullName(w.claim))
			w.chosenPools[node.Name] = choose(ch, what, reached, storagePool.GetName, func(a, b storagePool) bool {
				return equality.Semantic.DeepEqual(a.Capacity, b.Capacity)
			})
		}
	}
}

// bindRivals binds, in a chosen order, the claims for which it matters who comes first.
func bindRivals(st *cluster.State, ch choice.Chooser) {
	for !ch.Canonical() {
		rivals := rivalClaims(st)
		if len(rivals) == 0 {
			return
		}
		bindUnnamed(st, choose(ch, "the claim that is bound first", rivals, fullName, func(a, b *corev1.PersistentVolumeClaim) bool { return a == b }), ch)
	}
}

// rivalClaims lists the claims that could take a volume from one another. It leaves out those that
// all want the same volumes and find enough of the best: there, the choice of volumes covers every order.
func rivalClaims(st *cluster.State) []*corev1.PersistentVolumeClaim {
	var claims []*corev1.PersistentVolumeClaim
	wants := map[*corev1.PersistentVolumeClaim][]*corev1.PersistentVolume{}
	wantedBy := map[*corev1.PersistentVolume][]*corev1.PersistentVolumeClaim{}
	for _, o := range st.Objects(cluster.Claims) {
		claim := o.Typed.(*corev1.PersistentVolumeClaim)
		if claim.Spec.VolumeName != "" || claim.DeletionTimestamp != nil || waitsForConsumer(classOf(st, claim)) {
			continue
		}
		claims, wants[claim] = append(claims, claim), volumesFor(st, claim)
		for _, pv := range wants[claim] {
			wantedBy[pv] = append(wantedBy[pv], claim)
		}
	}
	return slices.DeleteFunc(claims, func(claim *corev1.PersistentVolumeClaim) bool {
		found := wants[claim]
		if len(found) == 0 {
			return true
		}
		peers := wantedBy[found[0]]
		return len(peers) <= len(bestVolumes(found)) &&
			!slices.ContainsFunc(found, func(pv *corev1.PersistentVolume) bool { return len(wantedBy[pv]) != len(peers) }) &&
			!slices.ContainsFunc(peers, func(peer *corev1.PersistentVolumeClaim) bool { return !slices.Equal(wants[peer], found) })
	})
}
