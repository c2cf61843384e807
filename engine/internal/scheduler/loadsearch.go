package scheduler

import (
	"math"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Costs in the steps of a search, each of which looks at one vertex.
const (
	stepsPerVisit = 3
	// stepsPerApart is that of a node that is set apart.
	stepsPerApart = 10
)

// groupingPays weighs groups of the framework's own, which cost a pass over the nodes and then next
// to nothing, against a search of the loadIndex for each pod that is still to come.
func (f *framework) groupingPays() bool {
	if f.grouped() || f.room == nil || len(f.nodeFilters) > 1 || len(f.bounds) < len(f.nodeScorers) {
		return true
	}
	s, c := f.s, f.nodeClasses()
	if !c.shared {
		c.shared = true
		return true
	}
	owner := &s.st.Workloads[s.st.Pods[f.pod].Owner]
	pods, steps := max(1, int(owner.Active-owner.Running)), stepsPerApart*len(c.ids)
	for _, t := range f.counts {
		steps += stepsPerApart * (len(t.used) + pods/2) / len(f.counts)
	}
	if c.index != nil {
		steps += c.index.steps
		// Searches may have become cheaper since the last.
		c.index.steps -= c.index.steps / 128
	}
	return f.searched+pods*steps > s.groupingCost*len(s.st.Nodes)
}

// addFeasibleTrees is addIfFeasible for every node, at the cost of those that are set apart and one for each tree.
func (f *framework) addFeasibleTrees() {
	s, x := f.s, f.loadIndex()
	visitAlone := func(node cluster.NodeID) {
		if x.setApart(node, 1) {
			x.apart = append(x.apart, node)
			f.addIfFeasible(node)
		}
	}
	for _, node := range f.apart {
		visitAlone(node)
	}
	// A count on one node is weighed by the number of feasible nodes.
	sizesMatter := false
	for _, t := range f.counts {
		for _, u := range t.used {
			if t.byDomain[u.domain] != 0 {
				sizesMatter = sizesMatter || t.scope == scoresOnly
				visitAlone(u.node)
			}
		}
	}
	search := treeSearch{f: f}
	for _, tree := range x.trees {
		search.tree = tree
		size, node := search.countWithRoom(root, 2)
		if size == 0 || f.runFilterPlugins(s.at(node)) != success {
			continue
		}
		if sizesMatter && size > 1 {
			size, _ = search.countWithRoom(root, math.MaxInt32)
		}
		s.feasible = append(s.feasible, feasibleNode{node: node, size: size, total: sumScores(f.groupScorers, s.at(node)), tree: tree})
	}
	f.searched += stepsPerApart * (len(x.apart) + len(x.trees))
	x.steps -= x.steps / 8
	search.charge()
}

// searchTrees adds the nodes of the feasible trees to the leaders, by branch and bound.
func (f *framework) searchTrees(feasible []feasibleNode, best *leaders) {
	search := treeSearch{f: f, best: best, onlyLoads: true}
	for _, bound := range f.bounds {
		search.onlyLoads = search.onlyLoads && bound.plugin.readsOnlyLoads()
	}
	// The most promising tree goes first, so that it prunes the others.
	first, highest := -1, int64(math.MinInt64)
	for i := range feasible {
		if search.begin(&feasible[i]) {
			if bound := search.bound(root); bound > highest {
				first, highest = i, bound
			}
		}
	}
	if first < 0 {
		return
	}
	feasible[0], feasible[first] = feasible[first], feasible[0]
	for i := range feasible {
		if search.begin(&feasible[i]) {
			search.descend(root, search.bound(root))
		}
	}
	search.charge()
}

// treeSearch looks through one tree at a time, for the pod of a cycle.
type treeSearch struct {
	f    *framework
	tree *loadTree
	// base is the part of the total that all nodes of the tree share.
	base      int64
	best      *leaders
	onlyLoads bool
	steps     int
}

func (q *treeSearch) begin(c *feasibleNode) (isTree bool) {
	q.tree, q.base = c.tree, c.total
	return c.tree != nil
}

func (q *treeSearch) charge() {
	q.f.searched += q.steps
	q.f.classes.index.steps += q.steps / 8
	q.f.s.work += int64(q.steps / stepsPerVisit)
}

func (q *treeSearch) mayHaveRoom(v *vertex) bool {
	return v.nodes > v.apart && v.mostFree.Covers(&q.f.room.Room)
}

// hasRoom is for a node whose load covers the room that is needed.
func (q *treeSearch) hasRoom(node cluster.NodeID) bool {
	return q.f.room.sufficient || q.f.nodeFilters[0].Filter(q.f.s.at(node)) == success
}

// countWithRoom counts such nodes at i and below it, and names one. It may stop once it has enough.
func (q *treeSearch) countWithRoom(i, enough int32) (count int32, one cluster.NodeID) {
	q.steps++
	v, need := &q.tree.vertices[i], q.f.room
	switch {
	case !q.mayHaveRoom(v):
		return 0, cluster.NoNode
	case v.apart > 0:
	case v.alike && !q.hasRoom(v.first):
		return 0, cluster.NoNode
	case v.alike || need.sufficient && v.leastFree.Covers(&need.Room):
		return v.nodes, v.first
	}
	if count, one = q.countWithRoom(2*i, enough); count >= enough {
		return count, one
	}
	more, other := q.countWithRoom(2*i+1, enough-count)
	return count + more, max(one, other)
}

// noRoom is below any total.
const noRoom = math.MinInt64

// bound is at least the total of any node at i or below it.
func (q *treeSearch) bound(i int32) int64 {
	q.steps++
	v := &q.tree.vertices[i]
	if !q.mayHaveRoom(v) {
		return noRoom
	}
	total := q.base
	for j := range q.f.bounds {
		if b := &q.f.bounds[j]; q.tree.sized {
			total += b.weight * b.plugin.highestScore(&q.tree.sizes, &v.loadRange)
		} else {
			total += b.weight * maxScore
		}
	}
	return total
}

func (q *treeSearch) descend(i int32, bound int64) {
	v := &q.tree.vertices[i]
	if bound == noRoom || !q.best.admits(v.first, bound) {
		return
	}
	if q.tree.isLeaf(i) || v.alike && v.apart == 0 && q.onlyLoads {
		q.score(i)
		return
	}
	sooner, later := 2*i, 2*i+1
	high, low := q.bound(sooner), q.bound(later)
	if low > high {
		sooner, later, high, low = later, sooner, low, high
	}
	q.descend(sooner, high)
	q.descend(later, low)
}

// score is for a vertex whose nodes all have the same total.
func (q *treeSearch) score(i int32) {
	q.steps += stepsPerVisit
	first := q.tree.vertices[i].first
	if !q.hasRoom(first) {
		return
	}
	switch total := q.base + sumScores(q.f.nodeScorers, q.f.s.at(first)); {
	case q.best.onlyFirst:
		q.best.add(first, total)
	case total >= q.best.total:
		q.tree.forEachNode(i, func(node cluster.NodeID) { q.best.add(node, total) })
	}
}
