package scheduler

import (
	"math"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// loadIndex sorts the nodes of some classes into trees, by class, view and size. It holds nothing of
// any template, so a framework can find its best node there without a pass over all nodes.
type loadIndex struct {
	// It is as of this many switches of state, and this far into the journal.
	switches int64
	read     int
	trees    []*loadTree
	byKey    map[string]*loadTree
	// key, sorted and loads are scratch space.
	key    []byte
	sorted []sortedNode
	loads  []loadRange
	// entries is by node.
	entries []indexEntry
	// apart are the nodes that the last cycle set apart.
	apart []cluster.NodeID
	// steps is a running mean of what a cycle takes.
	steps int
}

type indexEntry struct {
	// tree is nil for a node that has no class.
	tree *loadTree
	leaf int32
	// node is as it was when it was indexed.
	node cluster.Node
}

// loadIndex gives the index of the framework's classes, true of the scheduler's state.
func (f *framework) loadIndex() *loadIndex {
	s, c := f.s, f.nodeClasses()
	// Views come and go, and leave empty trees behind.
	if c.index == nil || len(c.index.trees) > 2*len(c.of) {
		c.index = &loadIndex{byKey: map[string]*loadTree{}}
	}
	x := c.index
	for _, node := range x.apart {
		x.setApart(node, -1)
	}
	x.apart = x.apart[:0]
	for id := len(c.of); id < len(x.entries); id++ {
		x.entries[id].leave()
	}
	x.entries = extended(x.entries, len(c.of))
	if x.switches == s.switches && s.read-x.read <= len(c.of) {
		for i := x.read; i < s.read; i++ {
			if node := s.st.Journal[i].Node; node != cluster.NoNode {
				f.reindex(x, node)
			}
		}
	} else {
		f.reindexAll(x)
	}
	x.switches, x.read = s.switches, s.read
	for _, t := range x.trees {
		t.refresh(root, s.st.Nodes, s.nodes.order.ranks())
	}
	return x
}

// reindexAll goes by name, so that alike nodes that fill up first are neighbours in a tree.
func (f *framework) reindexAll(x *loadIndex) {
	for _, node := range f.s.nodes.order.nodes() {
		if int(node) < len(x.entries) {
			f.reindex(x, node)
		}
	}
	const nodesPerVisit = 4
	f.s.work += int64(len(x.entries) / nodesPerVisit)
}

func (f *framework) reindex(x *loadIndex, node cluster.NodeID) {
	e, n, class := &x.entries[node], &f.s.st.Nodes[node], f.classes.of[node]
	if class == noGroup {
		e.leave()
		return
	}
	tree := e.tree
	respecified := tree == nil || e.node.NodeSpec != n.NodeSpec
	if respecified || len(f.viewers) > 0 {
		tree = f.treeOf(x, class, f.s.at(node))
	}
	if !respecified && tree == e.tree && sameLoad(&e.node, n) {
		return
	}
	if e.leave(); tree.isFull() {
		tree.sort(x, f.s.nodes.order.ranks())
	}
	*e = indexEntry{tree, tree.add(node, n), *n}
}

func (e *indexEntry) leave() {
	if e.tree != nil {
		e.tree.remove(e.leaf)
		e.tree = nil
	}
}

func (f *framework) treeOf(x *loadIndex, class int32, n *nodeInfo) *loadTree {
	has := &n.node.Allocatable
	x.key = f.appendViews(appendInt(appendInt(appendInt(x.key[:0], class), roughly(has.CPU)), roughly(has.Memory)), n)
	tree := x.byKey[string(x.key)]
	if tree == nil {
		tree = &loadTree{}
		x.trees, x.byKey[string(x.key)] = append(x.trees, tree), tree
	}
	return tree
}

// roughly is the same for amounts that agree in their first three bits.
func roughly(amount int64) int32 { return int32(math.Float32bits(float32(amount)) >> 21) }

func (x *loadIndex) setApart(node cluster.NodeID, times int32) bool {
	e := &x.entries[node]
	return e.tree != nil && e.tree.setApart(e.leaf, times)
}
