package search

import (
	"maps"
	"slices"

	"github.com/zeebo/xxh3"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// storageDigest is a claim or a volume, and the words in it that may be names of nodes.
type storageDigest struct {
	digest
	mentions []string
}

// readStorage covers claims and volumes, which differ between runs. A node that one of them names is like no other.
func (k *keyer) readStorage(st *cluster.State) {
	for _, o := range st.Objects(cluster.CSINodes) {
		if id := st.NodeNamed(o.Name); id != cluster.NoNode {
			k.nodes[id] = plus(k.nodes[id], k.storage(o).digest)
		}
	}
	for _, list := range [][]*api.Object{st.Objects(cluster.Claims), st.Objects(cluster.Volumes)} {
		for _, o := range list {
			k.addObject(st, k.storage(o))
		}
	}
}

func (k *keyer) addObject(st *cluster.State, s storageDigest) {
	k.rest = plus(k.rest, s.digest)
	for _, name := range s.mentions {
		if id := st.NodeNamed(name); id != cluster.NoNode {
			k.nodes[id] = plus(k.nodes[id], xxh3.HashString128(name))
		}
	}
}

func (k *keyer) storage(o *api.Object) storageDigest {
	s, known := k.objects[o]
	if known {
		return s
	}
	var content []byte
	switch typed := o.Typed.(type) {
	case *corev1.PersistentVolumeClaim:
		claim := *typed
		if claim.Spec.VolumeName != "" {
			// Once it is bound, nothing reads which node it was first meant for.
			claim.Annotations = maps.Clone(claim.Annotations)
			delete(claim.Annotations, volume.AnnSelectedNode)
		}
		content, _ = claim.Marshal()
		s.mentions = []string{claim.Annotations[volume.AnnSelectedNode]}
	case *corev1.PersistentVolume:
		content, _ = typed.Marshal()
		if affinity := typed.Spec.NodeAffinity; affinity != nil && affinity.Required != nil {
			for _, term := range affinity.Required.NodeSelectorTerms {
				for _, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
					s.mentions = append(s.mentions, r.Values...)
				}
			}
		}
	case *storagev1.CSINode:
		spec := typed.Spec.DeepCopy()
		for i := range spec.Drivers {
			spec.Drivers[i].NodeID = ""
		}
		content, _ = spec.Marshal()
	}
	s.digest = xxh3.Hash128(content)
	k.objects[o] = s
	return s
}
