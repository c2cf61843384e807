package scheduler

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// loadTree is a complete binary tree over nodes of one class and about one size, with a loadRange at each vertex.
// Narrow ranges give tight bounds. So a node whose load changes moves to the next unused leaf, and
// the leaves are sorted by load when none is left.
type loadTree struct {
	// sizes is not set unless sized: the nodes then have both CPU and memory.
	sizes sizeRange
	sized bool
	// vertices has the root at 1, and the children of i at 2i and 2i+1. Its second half are the leaves.
	vertices []vertex
	// Leaves are numbered from 0. Some of the first used have lost their node.
	used int32
}

type vertex struct {
	loadRange
	// outdated is set on the path from a changed leaf to the root, until the next refresh.
	outdated bool
	// apart counts the nodes below that the cycle in hand visits by themselves.
	apart int32
}

const root = 1

func (t *loadTree) leaves() int32 { return int32(len(t.vertices) / 2) }

func (t *loadTree) isLeaf(i int32) bool { return i >= t.leaves() }

func (t *loadTree) isFull() bool { return t.used == t.leaves() }

// add gives the node's leaf. The tree must not be full.
func (t *loadTree) add(id cluster.NodeID, n *cluster.Node) (leaf int32) {
	size, sized := sizeOf(n)
	if t.used == 0 {
		t.sizes, t.sized = size, sized
	}
	t.sizes = sizeRange{t.sizes.cpu.join(size.cpu), t.sizes.memory.join(size.memory)}
	t.set(t.used, loadOf(id, n))
	t.used++
	return t.used - 1
}

// sort puts the nodes in the first leaves, emptiest first and then by name, with room for at least half as many more.
func (t *loadTree) sort(x *loadIndex, ranks []int32) {
	x.sorted, x.loads = x.sorted[:0], x.loads[:0]
	for i := t.leaves(); i < t.leaves()+t.used; i++ {
		if v := &t.vertices[i]; v.nodes > 0 {
			x.sorted = append(x.sorted, sortedNode{v.assumed.low, ranks[v.first], int32(len(x.loads))})
			x.loads = append(x.loads, v.loadRange)
		}
	}
	slices.SortFunc(x.sorted, func(a, b sortedNode) int {
		if a.load != b.load {
			return cmp.Compare(a.load, b.load)
		}
		return cmp.Compare(a.rank, b.rank)
	})
	t.vertices, t.used = zeroed(t.vertices, 2<<bits.Len(uint(len(x.sorted)*3/2))), int32(len(x.sorted))
	for leaf, n := range x.sorted {
		load := &x.loads[n.index]
		x.entries[load.first].leaf = int32(leaf)
		t.set(int32(leaf), *load)
	}
}

type sortedNode struct {
	load float64
	// index is where its loadRange is kept meanwhile.
	rank, index int32
}

func (t *loadTree) remove(leaf int32) { t.set(leaf, loadRange{}) }

func (t *loadTree) set(leaf int32, load loadRange) {
	i := t.leaves() + leaf
	t.vertices[i].loadRange = load
	for i /= 2; i >= root && !t.vertices[i].outdated; i /= 2 {
		t.vertices[i].outdated = true
	}
}

// refresh works out the outdated ranges at i and below it.
func (t *loadTree) refresh(i int32, nodes []cluster.Node, ranks []int32) {
	v := &t.vertices[i]
	if !v.outdated {
		return
	}
	v.outdated = false
	t.refresh(2*i, nodes, ranks)
	t.refresh(2*i+1, nodes, ranks)
	switch a, b := &t.vertices[2*i].loadRange, &t.vertices[2*i+1].loadRange; {
	case b.nodes == 0:
		v.loadRange = *a
	case a.nodes == 0:
		v.loadRange = *b
	default:
		v.join(a, b)
		if v.first = a.first; ranks[b.first] < ranks[a.first] {
			v.first = b.first
		}
		v.alike = a.alike && b.alike && a.mostFree == b.mostFree && sameLoad(&nodes[a.first], &nodes[b.first])
	}
}

// setApart takes a leaf out of the searches of one cycle, or for times -1 puts it back. It reports whether that changed anything.
func (t *loadTree) setApart(leaf, times int32) bool {
	i := t.leaves() + leaf
	if (t.vertices[i].apart > 0) == (times > 0) {
		return false
	}
	for ; i >= root; i /= 2 {
		t.vertices[i].apart += times
	}
	return true
}

// forEachNode visits those at i and below it.
func (t *loadTree) forEachNode(i int32, visit func(cluster.NodeID)) {
	switch v := &t.vertices[i]; {
	case v.nodes == 1:
		visit(v.first)
	case v.nodes > 1:
		t.forEachNode(2*i, visit)
		t.forEachNode(2*i+1, visit)
	}
}
