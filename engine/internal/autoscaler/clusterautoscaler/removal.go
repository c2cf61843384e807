package clusterautoscaler

import (
	"cmp"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// A removalSimulator tries closing nodes and moving their pods to others: SimulateNodeRemoval in simulator/cluster.go.
type removalSimulator interface {
	// close moves a node's pods until one finds no place, which it names. undo opens the node again,
	// if it is called before the next is closed.
	close(node cluster.NodeID) (unplaced string, undo func())
	clone() removalSimulator
}

// newRemovalSimulator closes the empty nodes, and takes away the expendable pods. It clones the cluster only if it must.
func (s *planner) newRemovalSimulator(empty, candidates []cluster.NodeID) removalSimulator {
	var moving, gone []cluster.PodID
	// movable is by node, and set for the candidates.
	movable, closed := make([][]cluster.PodID, len(s.st.Nodes)), make([]bool, len(s.st.Nodes))
	for _, id := range candidates {
		movable[id], moving = s.nodes[id].movable, append(moving, s.nodes[id].movable...)
	}
	for _, id := range empty {
		closed[id] = true
		for pod := range s.st.PodsOn(id) {
			gone = append(gone, pod)
		}
	}
	type ranked struct {
		node cluster.NodeID
		rank float64
	}
	hosts := make([]ranked, 0, s.st.NodeCount())
	for id := range s.st.AllNodes() {
		if closed[id] {
			continue
		}
		// Pods try the fullest hosts first, and the candidates last.
		rank := s.nodes[id].share
		if movable[id] != nil {
			rank -= 3 // a share is at most 2
		}
		hosts, gone = append(hosts, ranked{id, rank}), append(gone, s.nodes[id].expendable...)
	}
	slices.SortFunc(hosts, func(a, b ranked) int {
		if a.rank == b.rank {
			return cmp.Compare(a.node, b.node)
		}
		return cmp.Compare(b.rank, a.rank)
	})
	order := make([]cluster.NodeID, len(hosts))
	for i := range hosts {
		order[i] = hosts[i].node
	}
	if r := s.host.Rearrange(s.st, moving); r != nil {
		return newRearrangedRemovals(s.st, r, order, movable, gone)
	}
	return newClonedRemovals(s.host, order, empty, gone)
}
