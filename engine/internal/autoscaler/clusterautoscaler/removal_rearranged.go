package clusterautoscaler

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
)

// rearrangedRemovals is the removalSimulator for pods that the scheduler can rearrange.
type rearrangedRemovals struct {
	st    *cluster.State
	moves *scheduler.Rearrangement
	// hosts are the open nodes.
	hosts nodeList
	// nodes and arrived are by node. The lists of pods that have arrived only grow, but for undo.
	nodes   []assessment
	arrived [][]sizedPod
	// last is the node that was closed last. Its pods left in this order, the first of them to these nodes.
	last     cluster.NodeID
	leaving  []sizedPod
	arrivals []cluster.NodeID
}

func (s *planner) newRearrangedRemovals(moves *scheduler.Rearrangement, memory *removalMemory, closed []cluster.NodeID, gone []cluster.PodID) *rearrangedRemovals {
	memory.arrived = append(memory.arrived, make([][]sizedPod, len(s.nodes)-len(memory.arrived))...)
	for node := range memory.arrived {
		memory.arrived[node] = memory.arrived[node][:0]
	}
	m := &rearrangedRemovals{st: s.st, moves: moves, hosts: memory.list, nodes: s.nodes, arrived: memory.arrived}
	for _, node := range closed {
		moves.SetClosed(node, true)
	}
	for _, pod := range gone {
		node := s.st.Pods[pod].Node
		moves.Move(pod, cluster.NoNode)
		m.hosts.setFree(node, moves.Free(node))
	}
	return m
}

func (m *rearrangedRemovals) clone() removalSimulator {
	c := &rearrangedRemovals{st: m.st, moves: m.moves.Clone(m.st), hosts: m.hosts.clone(), nodes: m.nodes, arrived: slices.Clone(m.arrived)}
	for node, pods := range c.arrived {
		c.arrived[node] = slices.Clip(pods)
	}
	return c
}

func (m *rearrangedRemovals) close(node cluster.NodeID) (unplaced *cluster.Pod) {
	m.last, m.leaving, m.arrivals = node, append(append(m.leaving[:0], m.nodes[node].movable...), m.arrived[node]...), m.arrivals[:0]
	if len(m.arrived[node]) > 0 {
		sortLargestFirst(m.st, m.leaving)
	}
	m.hosts.close(node)
	m.moves.SetClosed(node, true)
	for i := range m.leaving {
		pod := m.leaving[i].id
		host := m.hosts.firstFit(m.moves.Takes(pod).Needed(), func(id cluster.NodeID) bool { return m.moves.Fits(pod, id) })
		if host == cluster.NoNode {
			return &m.st.Pods[pod]
		}
		m.moves.Move(pod, host)
		m.hosts.setFree(host, m.moves.Free(host))
		if m.arrivals = append(m.arrivals, host); m.nodes[host].eligible {
			m.arrived[host] = append(m.arrived[host], m.leaving[i])
		}
	}
	return nil
}

func (m *rearrangedRemovals) undo() {
	for i, host := range m.arrivals {
		m.moves.Move(m.leaving[i].id, m.last)
		m.hosts.setFree(host, m.moves.Free(host))
		if m.nodes[host].eligible {
			m.arrived[host] = m.arrived[host][:len(m.arrived[host])-1]
		}
	}
	m.moves.SetClosed(m.last, false)
	m.hosts.setFree(m.last, m.moves.Free(m.last))
}
