package clusterautoscaler

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
)

// rearrangedRemovals is the removalSimulator for pods that the scheduler can rearrange.
type rearrangedRemovals struct {
	st    *cluster.State
	moves *scheduler.Rearrangement
	// hosts are the open nodes.
	hosts nodeList
	// movable is by node, with the pods that have arrived there. Its lists only grow, but for undo.
	movable [][]cluster.PodID
}

func newRearrangedRemovals(st *cluster.State, moves *scheduler.Rearrangement, hosts []cluster.NodeID, movable [][]cluster.PodID, gone []cluster.PodID) *rearrangedRemovals {
	m := &rearrangedRemovals{st, moves, newNodeList(st, hosts), movable}
	for _, pod := range gone {
		node := st.Pods[pod].Node
		moves.Move(pod, cluster.NoNode)
		m.hosts.setFree(node, moves.Free(node))
	}
	return m
}

func (m *rearrangedRemovals) clone() removalSimulator {
	c := &rearrangedRemovals{m.st, m.moves.Clone(), m.hosts.clone(), slices.Clone(m.movable)}
	for node, pods := range c.movable {
		c.movable[node] = slices.Clone(pods)
	}
	return c
}

func (m *rearrangedRemovals) close(node cluster.NodeID) (unplaced string, undo func()) {
	st, leaving := m.st, slices.Clone(m.movable[node])
	// They are in order, unless some have arrived.
	if last := len(leaving) - 1; st.Pods[leaving[last]].Node != node {
		slices.SortFunc(leaving, func(a, b cluster.PodID) int { return largestFirst(st, a, b) })
	}
	m.hosts.close(node)
	m.moveResidents(node, cluster.NoNode)
	hosts := make([]cluster.NodeID, 0, len(leaving))
	for _, pod := range leaving {
		p := &st.Pods[pod]
		host := m.hosts.firstFit(p.Template, func(id cluster.NodeID) bool { return !st.Nodes[id].Failed && m.moves.Fits(pod, id) })
		if host == cluster.NoNode {
			unplaced = autoscaler.ShortName(p.Template.Namespace, p.Name)
			break
		}
		m.moves.Move(pod, host)
		m.hosts.setFree(host, m.moves.Free(host))
		hosts, m.movable[host] = append(hosts, host), append(m.movable[host], pod)
	}
	return unplaced, func() {
		m.moveResidents(node, node)
		for _, host := range hosts {
			m.hosts.setFree(host, m.moves.Free(host))
			m.movable[host] = m.movable[host][:len(m.movable[host])-1]
		}
		m.hosts.setFree(node, m.moves.Free(node))
	}
}

// moveResidents moves all the pods that a node had when it was last open.
func (m *rearrangedRemovals) moveResidents(node, to cluster.NodeID) {
	for pod, p := range m.st.PodsOn(node) {
		if p.Template.Priority >= expendablePriority {
			m.moves.Move(pod, to)
		}
	}
	for _, pod := range m.movable[node] {
		m.moves.Move(pod, to)
	}
}
