package scheduler

import (
	"cmp"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// nameOrder ranks nodes by name. A node that goes keeps its rank, since another state may still have it.
type nameOrder struct {
	// names and byNode, the ranks, are by node.
	names  []string
	byNode []int32
	sorted []cluster.NodeID
	// renamed are the nodes that have yet to find their place in sorted.
	renamed []cluster.NodeID
}

const unranked = -1

func (o *nameOrder) name(id cluster.NodeID, name string) {
	if int(id) >= len(o.names) {
		o.names, o.byNode = extended(o.names, int(id)+1), extended(o.byNode, int(id)+1)
	}
	if o.names[id] != name && o.byNode[id] != unranked {
		o.byNode[id], o.renamed = unranked, append(o.renamed, id)
	}
	o.names[id] = name
}

// ranks is by node.
func (o *nameOrder) ranks() []int32 {
	if len(o.renamed) > 0 {
		o.sort()
	}
	return o.byNode
}

// nodes lists them in order, with some that the state does not have.
func (o *nameOrder) nodes() []cluster.NodeID {
	o.ranks()
	return o.sorted
}

func (o *nameOrder) sort() {
	const mostInsertions = 16
	compare := func(a, b cluster.NodeID) int { return cmp.Compare(o.names[a], o.names[b]) }
	o.sorted = slices.DeleteFunc(o.sorted, func(id cluster.NodeID) bool { return o.byNode[id] == unranked })
	if len(o.renamed) > mostInsertions {
		o.sorted = append(o.sorted, o.renamed...)
		slices.SortFunc(o.sorted, compare)
	} else {
		for _, id := range o.renamed {
			place, _ := slices.BinarySearchFunc(o.sorted, id, compare)
			o.sorted = slices.Insert(o.sorted, place, id)
		}
	}
	o.renamed = o.renamed[:0]
	for rank, id := range o.sorted {
		o.byNode[id] = int32(rank)
	}
}
