package clusterautoscaler

import (
	"cmp"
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
	// last is the node that was closed last. Its pods left in this order, the first of them to these nodes.
	last     cluster.NodeID
	leaving  []cluster.PodID
	arrivals []cluster.NodeID
}

func newRearrangedRemovals(st *cluster.State, moves *scheduler.Rearrangement, hosts nodeList, closed []cluster.NodeID, movable [][]cluster.PodID, gone []cluster.PodID) *rearrangedRemovals {
	m := &rearrangedRemovals{st: st, moves: moves, hosts: hosts, movable: movable}
	for _, node := range closed {
		moves.SetClosed(node, true)
	}
	for _, pod := range gone {
		node := st.Pods[pod].Node
		moves.Move(pod, cluster.NoNode)
		m.hosts.setFree(node, moves.Free(node))
	}
	return m
}

func (m *rearrangedRemovals) clone() removalSimulator {
	c := &rearrangedRemovals{st: m.st, moves: m.moves.Clone(m.st), hosts: m.hosts.clone(), movable: slices.Clone(m.movable)}
	for node, pods := range c.movable {
		c.movable[node] = slices.Clip(pods)
	}
	return c
}

func (m *rearrangedRemovals) close(node cluster.NodeID) (unplaced string) {
	m.last, m.leaving, m.arrivals = node, append(m.leaving[:0], m.movable[node]...), m.arrivals[:0]
	slices.SortFunc(m.leaving, func(a, b cluster.PodID) int {
		// This spares most comparisons a look at the pods.
		if order := cmp.Compare(m.moves.Takes(b).CPU, m.moves.Takes(a).CPU); order != 0 {
			return order
		}
		return largestFirst(m.st, a, b)
	})
	m.hosts.close(node)
	m.moves.SetClosed(node, true)
	for _, pod := range m.leaving {
		host := m.hosts.firstFit(m.moves.Takes(pod).Needed(), func(id cluster.NodeID) bool { return m.moves.Fits(pod, id) })
		if host == cluster.NoNode {
			return autoscaler.ShortName(m.st.Pods[pod].Template.Namespace, m.st.Pods[pod].Name)
		}
		m.moves.Move(pod, host)
		m.hosts.setFree(host, m.moves.Free(host))
		m.arrivals, m.movable[host] = append(m.arrivals, host), append(m.movable[host], pod)
	}
	return ""
}

func (m *rearrangedRemovals) undo() {
	for i, host := range m.arrivals {
		m.moves.Move(m.leaving[i], m.last)
		m.hosts.setFree(host, m.moves.Free(host))
		m.movable[host] = m.movable[host][:len(m.movable[host])-1]
	}
	m.moves.SetClosed(m.last, false)
	m.hosts.setFree(m.last, m.moves.Free(m.last))
}
