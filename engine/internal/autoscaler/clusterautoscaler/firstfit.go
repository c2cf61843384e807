package clusterautoscaler

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// nodeList is nodes in the order in which pods try them. It skips those without room in logarithmic time.
type nodeList struct {
	nodes []cluster.NodeID
	// places is by node: where it is in nodes, plus one.
	places []int32
	// mostFree is a complete binary tree, with the root at 1 and the children of i at 2i and 2i+1.
	// Its second half are the nodes. The zero Room, which holds no pod, stands for one that is closed.
	mostFree []cluster.Room
}

// newNodeList takes over some nodes of a state.
func newNodeList(st *cluster.State, nodes []cluster.NodeID) (l nodeList) {
	l.reset(st, nodes)
	return l
}

// reset is newNodeList in the memory of a list that is no longer used, nor are its clones.
func (l *nodeList) reset(st *cluster.State, nodes []cluster.NodeID) {
	l.nodes, l.places = nodes, append(l.places[:0], make([]int32, len(st.Nodes))...)
	l.build(st)
}

func (l *nodeList) build(st *cluster.State) {
	leaves := 1
	for leaves < len(l.nodes) {
		leaves *= 2
	}
	l.mostFree = append(l.mostFree[:0], make([]cluster.Room, 2*leaves)...)
	for i, id := range l.nodes {
		l.places[id], l.mostFree[leaves+i] = int32(i+1), st.Nodes[id].Free()
	}
	for i := leaves - 1; i > 0; i-- {
		l.mostFree[i] = l.mostFree[2*i].Max(l.mostFree[2*i+1])
	}
}

func (l *nodeList) leaves() int { return len(l.mostFree) / 2 }

func (l *nodeList) clone() nodeList { return nodeList{l.nodes, l.places, slices.Clone(l.mostFree)} }

// add is for a list that has no closed node, and no clone.
func (l *nodeList) add(st *cluster.State, node cluster.NodeID) {
	l.nodes, l.places = append(l.nodes, node), append(l.places, make([]int32, len(st.Nodes)-len(l.places))...)
	if len(l.nodes) > l.leaves() {
		l.build(st)
		return
	}
	l.places[node] = int32(len(l.nodes))
	l.setFree(node, st.Nodes[node].Free())
}

func (l *nodeList) has(node cluster.NodeID) bool {
	return int(node) < len(l.places) && l.places[node] > 0
}

// setFree ignores a node that is not listed.
func (l *nodeList) setFree(node cluster.NodeID, free cluster.Room) {
	if !l.has(node) {
		return
	}
	for i := l.leaves() + int(l.places[node]) - 1; i > 0 && l.mostFree[i] != free; i /= 2 {
		l.mostFree[i], free = free, free.Max(l.mostFree[i^1])
	}
}

func (l *nodeList) close(node cluster.NodeID) { l.setFree(node, cluster.Room{}) }

// firstFit gives the first node that has the room that a pod needs and that fits accepts, or NoNode.
func (l *nodeList) firstFit(needs cluster.Room, fits func(cluster.NodeID) bool) cluster.NodeID {
	leaves := l.leaves()
	for i := 1; i > 0; {
		switch {
		case !l.mostFree[i].Covers(&needs):
		case i < leaves:
			i *= 2
			continue
		case fits(l.nodes[i-leaves]):
			return l.nodes[i-leaves]
		}
		// Go up past the right children, and then over to the right.
		for i%2 == 1 {
			i /= 2
		}
		if i > 0 {
			i++
		}
	}
	return cluster.NoNode
}

// place puts a pending pod of a clone on the first node that it fits, if there is one.
func (l *nodeList) place(host autoscaler.Host, st *cluster.State, pod cluster.PodID) bool {
	node := l.firstFit(st.Pods[pod].Template.Needs(), func(id cluster.NodeID) bool { return !st.Nodes[id].Failed && host.Fits(st, pod, id) })
	if node != cluster.NoNode {
		host.Assume(st, pod, node)
		l.setFree(node, st.Nodes[node].Free())
	}
	return node != cluster.NoNode
}
