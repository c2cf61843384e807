package scheduler

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// preemptByContest reaches the outcomes of preemptByChoice with a few dry runs, however many nodes tie.
//
// It settles the order of equal pods on the cheapest nodes, until the canonical order on the others
// can cost no less. Then the chooser names a node that may cost as little, and its order. That node
// wins if it does, since every other can be dearer or equal.
func (f *framework) preemptByContest(ch choice.Chooser) (cluster.NodeID, []cluster.PodID) {
	type ending struct {
		cost   cost
		result *dryRunResult
	}
	var settled []cluster.NodeID
	endings := map[cluster.NodeID]ending{}
	settle := func(node cluster.NodeID) cost {
		c, _ := f.selectVictimsOnNode(node, f.askChooser(ch))
		settled, endings[node] = append(settled, node), ending{c, f.s.dryRun.result()}
		return c
	}
	winner, lowest := cluster.NoNode, aboveAnyCost
	for {
		next := f.cheapestCandidate(settled)
		if next.cost.compare(&lowest) >= 0 {
			break
		}
		if c := settle(next.node); c.compare(&lowest) < 0 {
			winner, lowest = next.node, c
		}
		if lowest.compare(&next.cost) <= 0 {
			break
		}
	}
	if winner == cluster.NoNode {
		return winner, nil
	}
	options := slices.DeleteFunc(f.nodesThatMayCost(lowest), func(node cluster.NodeID) bool {
		return slices.Contains(settled, node) && endings[node].cost != lowest
	})
	// The options need not rank equal, so a trace must not say that they do.
	tie := choice.Tie{Kind: choice.PreemptionNode, Pod: f.pod, What: "tries to preempt"}
	if node := f.s.choose(ch, tie, options); slices.Contains(settled, node) {
		winner = node
	} else if _, viable := f.candidateOn(node); viable {
		if c := settle(node); c.compare(&lowest) <= 0 {
			winner = node
		}
	}
	return winner, endings[winner].result.victims(f, ch)
}

// nodesThatMayCost lists those whose bound is within a limit.
func (f *framework) nodesThatMayCost(limit cost) (nodes []cluster.NodeID) {
	listed := make([]bool, len(f.s.st.Nodes))
	for _, priority := range f.s.templates.priorities {
		if priority >= f.template.Priority || limit.violations == 0 && limit.topPriority < priority {
			break
		}
		tree := f.s.victimTree(priority)
		var descend func(i int)
		descend = func(i int) {
			r := &tree.ranges[i]
			switch least, possible := r.leastCost(priority, &f.room.Room); {
			case !possible || least.compare(&limit) > 0:
			case i < tree.leaves():
				f.s.work++
				descend(2 * i)
				descend(2*i + 1)
			case !listed[r.first]:
				listed[r.first], nodes = true, append(nodes, r.first)
			}
		}
		descend(root)
	}
	return nodes
}
