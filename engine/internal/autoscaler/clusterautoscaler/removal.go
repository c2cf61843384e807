package clusterautoscaler

import (
	"cmp"
	"math"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// A removalSimulator tries closing nodes and moving their pods to others: SimulateNodeRemoval in simulator/cluster.go.
type removalSimulator interface {
	// close moves a node's pods until one finds no place. It gives that one, or nil.
	close(node cluster.NodeID) (unplaced *cluster.Pod)
	// undo opens the node that was closed last.
	undo()
	clone() removalSimulator
}

// removalMemory is what the simulator of one scan leaves to that of the next.
type removalMemory struct {
	moving []cluster.PodID
	// arrived is by node.
	arrived [][]sizedPod
	// ranks, by node, and the sorted hosts are those of the last scan.
	ranks []float64
	hosts []rankedNode
	list  nodeList
}

type rankedNode struct {
	id   cluster.NodeID
	rank float64
}

// noHost is the rank of a node that takes no pods.
var noHost = math.Inf(-1)

func compareRanks(a, b rankedNode) int {
	return cmp.Or(cmp.Compare(b.rank, a.rank), cmp.Compare(a.id, b.id))
}

// newRemovalSimulator closes the empty nodes, and takes away the expendable pods. It clones the cluster only if it must.
func (s *planner) newRemovalSimulator(m *removalMemory, empty, candidates []cluster.NodeID) removalSimulator {
	nodes := len(s.st.Nodes)
	var gone []cluster.PodID
	// Pods try the fullest hosts first, and the candidates last.
	ranks := slices.Repeat([]float64{noHost}, nodes)
	for id, n := range s.st.AllNodes() {
		if gone = append(gone, s.nodes[id].expendable...); !n.Failed {
			ranks[id] = s.nodes[id].share
		}
	}
	m.moving = m.moving[:0]
	for _, id := range candidates {
		ranks[id] -= 3 // a share is at most 2
		for i := range s.nodes[id].movable {
			m.moving = append(m.moving, s.nodes[id].movable[i].id)
		}
	}
	for _, id := range empty {
		ranks[id] = noHost
	}
	m.list.reset(m.sortHosts(ranks), nodes, func(id cluster.NodeID) cluster.Room { return s.st.Nodes[id].Free() })
	if r := s.host.Rearrange(s.st, m.moving); r != nil {
		return s.newRearrangedRemovals(r, m, empty, gone)
	}
	return newClonedRemovals(s.host, m.list, empty, gone)
}

// sortHosts lists them by rank. Few ranks change between two scans, so it merges those into the last order.
func (m *removalMemory) sortHosts(ranks []float64) []cluster.NodeID {
	var changed []rankedNode
	for id, rank := range ranks {
		if rank != noHost && (id >= len(m.ranks) || rank != m.ranks[id]) {
			changed = append(changed, rankedNode{cluster.NodeID(id), rank})
		}
	}
	slices.SortFunc(changed, compareRanks)
	m.hosts = slices.DeleteFunc(m.hosts, func(n rankedNode) bool { return n.rank != ranks[n.id] })
	kept := len(m.hosts)
	m.ranks, m.hosts = ranks, append(m.hosts, changed...)
	for k, c := kept, len(changed); c > 0; {
		if k > 0 && compareRanks(m.hosts[k-1], changed[c-1]) > 0 {
			m.hosts[k+c-1] = m.hosts[k-1]
			k--
		} else {
			m.hosts[k+c-1] = changed[c-1]
			c--
		}
	}
	order := m.list.nodes[:0]
	for _, host := range m.hosts {
		order = append(order, host.id)
	}
	return order
}
