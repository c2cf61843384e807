package clusterautoscaler

import (
	"math/bits"
	"slices"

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

// reset takes over some nodes, out of so many slots. It reuses the list's memory, so no clone may be in use.
func (l *nodeList) reset(nodes []cluster.NodeID, slots int, free func(cluster.NodeID) cluster.Room) {
	leaves := 1 << bits.Len(uint(max(len(nodes), 1)-1))
	l.nodes, l.places = nodes, append(l.places[:0], make([]int32, slots)...)
	l.mostFree = append(l.mostFree[:0], make([]cluster.Room, 2*leaves)...)
	for i, id := range nodes {
		l.places[id], l.mostFree[leaves+i] = int32(i+1), free(id)
	}
	for i := leaves - 1; i > 0; i-- {
		l.mostFree[i] = l.mostFree[2*i].Max(l.mostFree[2*i+1])
	}
}

func (l *nodeList) leaves() int { return len(l.mostFree) / 2 }

func (l *nodeList) clone() nodeList { return nodeList{l.nodes, l.places, slices.Clone(l.mostFree)} }

// add is for a list that has no closed node, and no clone.
func (l *nodeList) add(node cluster.NodeID, free func(cluster.NodeID) cluster.Room) {
	slots := max(len(l.places), int(node)+1)
	if l.nodes = append(l.nodes, node); len(l.nodes) > l.leaves() {
		l.reset(l.nodes, slots, free)
		return
	}
	l.places = append(l.places, make([]int32, slots-len(l.places))...)
	l.places[node] = int32(len(l.nodes))
	l.setFree(node, free(node))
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
	for i := 1; i > 0 && leaves > 0; {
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
