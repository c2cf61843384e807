package clusterautoscaler

import (
	"cmp"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// A removalSimulator tries closing nodes and moving their pods to others: SimulateNodeRemoval in simulator/cluster.go.
type removalSimulator interface {
	// close moves a node's pods until one finds no place, which it names.
	close(node cluster.NodeID) (unplaced string)
	// undo opens the node that was closed last.
	undo()
	clone() removalSimulator
}

// removalMemory is what the simulator of one scan leaves to that of the next.
type removalMemory struct {
	moving []cluster.PodID
	// movable and closed are by node.
	movable [][]cluster.PodID
	closed  []bool
	hosts   []rankedNode
	list    nodeList
}

type rankedNode struct {
	id   cluster.NodeID
	rank float64
}

// newRemovalSimulator closes the empty nodes, and takes away the expendable pods. It clones the cluster only if it must.
func (s *planner) newRemovalSimulator(m *removalMemory, empty, candidates []cluster.NodeID) removalSimulator {
	nodes := len(s.st.Nodes)
	m.moving, m.hosts, m.closed = m.moving[:0], m.hosts[:0], append(m.closed[:0], make([]bool, nodes)...)
	m.movable = append(m.movable, make([][]cluster.PodID, nodes-len(m.movable))...)
	for id := range m.movable {
		m.movable[id] = m.movable[id][:0]
	}
	for _, id := range candidates {
		m.movable[id], m.moving = append(m.movable[id], s.nodes[id].movable...), append(m.moving, s.nodes[id].movable...)
	}
	for _, id := range empty {
		m.closed[id] = true
	}
	var gone []cluster.PodID
	for id, n := range s.st.AllNodes() {
		if m.closed[id] {
			continue
		}
		if gone = append(gone, s.nodes[id].expendable...); n.Failed {
			continue
		}
		// Pods try the fullest hosts first, and the candidates last.
		rank := s.nodes[id].share
		if len(m.movable[id]) > 0 {
			rank -= 3 // a share is at most 2
		}
		m.hosts = append(m.hosts, rankedNode{id, rank})
	}
	slices.SortFunc(m.hosts, func(a, b rankedNode) int {
		if a.rank == b.rank {
			return cmp.Compare(a.id, b.id)
		}
		return cmp.Compare(b.rank, a.rank)
	})
	order := m.list.nodes[:0]
	for _, host := range m.hosts {
		order = append(order, host.id)
	}
	m.list.reset(order, nodes, func(id cluster.NodeID) cluster.Room { return s.st.Nodes[id].Free() })
	if r := s.host.Rearrange(s.st, m.moving); r != nil {
		return newRearrangedRemovals(s.st, r, m.list, empty, m.movable, gone)
	}
	return newClonedRemovals(s.host, m.list, empty, gone)
}
