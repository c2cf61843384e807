package scheduler

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// mostVictimTrees bounds the priorities that a search goes through.
const mostVictimTrees = 16

// hasVictimBounds reports whether the victimTrees bound the cost on each node. It reads no cache.
func (f *framework) hasVictimBounds() bool {
	return f.groupable() && f.room != nil && len(f.viewers) == 0
}

// maySearchVictims reports whether the victimTrees can lead to the cheapest candidate, and whether that pays. Once
// a template's searches have come to a dry run for each node, the candidateCache is the better buy.
func (f *framework) maySearchVictims() bool {
	return f.hasVictimBounds() && len(f.s.templates.priorities) <= mostVictimTrees &&
		(!f.sameForEachPod() || f.dryRuns < f.s.groupingCost*len(f.s.st.Nodes)/stepsPerVisit)
}

// victimSearch finds the cheapest candidate, and of those the first by name, by branch and bound.
type victimSearch struct {
	f      *framework
	tree   *victimTree
	ranks  []int32
	best   candidate
	except []cluster.NodeID
}

func (f *framework) searchVictims(except []cluster.NodeID) candidate {
	q := victimSearch{f: f, except: except, ranks: f.s.nodes.order.ranks(), best: candidate{node: cluster.NoNode, cost: aboveAnyCost}}
	for _, priority := range f.s.templates.priorities {
		if priority >= f.template.Priority || q.best.cost.violations == 0 && q.best.cost.topPriority < priority {
			break
		}
		q.tree = f.s.victimTree(priority)
		q.descend(root, q.bound(root))
	}
	return q.best
}

// bound comes no later than any candidate at i or below it. Its node is NoNode if there is none.
func (q *victimSearch) bound(i int) candidate {
	r := &q.tree.ranges[i]
	least, possible := r.leastCost(q.tree.priority, &q.f.room.Room)
	if !possible {
		return candidate{node: cluster.NoNode, cost: least}
	}
	return candidate{r.first, q.ranks[r.first], least}
}

func (q *victimSearch) descend(i int, bound candidate) {
	if bound.node == cluster.NoNode || !bound.before(&q.best) {
		return
	}
	if i >= q.tree.leaves() {
		if slices.Contains(q.except, bound.node) {
			return
		}
		q.f.dryRuns++
		if found, viable := q.f.candidateOn(bound.node); viable && found.before(&q.best) {
			q.best = found
		}
		return
	}
	q.f.s.work++
	sooner, later := 2*i, 2*i+1
	low, high := q.bound(sooner), q.bound(later)
	if high.before(&low) {
		sooner, later, low, high = later, sooner, high, low
	}
	q.descend(sooner, low)
	q.descend(later, high)
}
