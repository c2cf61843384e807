package scheduler

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// nodeInfo is the node that the plugins are given, and why they last rejected it.
type nodeInfo struct {
	id   cluster.NodeID
	node *cluster.Node
	// modified is set once pods are moved onto the node, or off it.
	modified *nodeCopy

	rejectedBy pluginID
	reasons    []string
}

// nodeCopy is a node with nominated pods added, or potential victims removed.
type nodeCopy struct {
	node cluster.Node
	pods []cluster.PodID
	// deltas say how each of the framework's domainCounts would differ in the node's domain.
	deltas []int32
}

// at turns the scheduler's one nodeInfo to a node.
func (s *Scheduler) at(id cluster.NodeID) *nodeInfo {
	n := &s.nodeInfo
	n.id, n.node, n.modified, n.reasons = id, &s.st.Nodes[id], nil, n.reasons[:0]
	return n
}

func (n *nodeInfo) reject(result code, reason string) code {
	n.reasons = append(n.reasons, reason)
	return result
}

// appendPods lists the pods on the node, as modified.
func (n *nodeInfo) appendPods(st *cluster.State, pods []cluster.PodID) []cluster.PodID {
	if n.modified != nil {
		return append(pods, n.modified.pods...)
	}
	for id := range st.PodsOn(n.id) {
		pods = append(pods, id)
	}
	return pods
}

// movePod adds a pod to a copy of the node, or for times -1 removes it.
func (f *framework) movePod(n *nodeInfo, id cluster.PodID, times int64) {
	st, t := f.s.st, &f.s.nodeCopy
	if n.modified == nil {
		t.node, t.pods, t.deltas = *n.node, n.appendPods(st, t.pods[:0]), zeroed(t.deltas, len(f.counts))
		n.modified, n.node = t, &t.node
	}
	if times > 0 {
		t.pods = append(t.pods, id)
	} else {
		last := len(t.pods) - 1
		t.pods[slices.Index(t.pods, id)] = t.pods[last]
		t.pods = t.pods[:last]
	}
	template := st.Pods[id].Template
	t.node.Requested.Add(&template.Requests, times)
	t.node.PodCount += times
	for _, e := range f.contributionsOf(template) {
		if e.counts.domainOf(n.id) != noDomain {
			t.deltas[e.counts.index] += int32(times) * e.weight
		}
	}
}
