package scheduler

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// candidate is a node where preemption makes room, at its canonical cost.
type candidate struct {
	node cluster.NodeID
	rank int32
	cost cost
}

func (c *candidate) before(other *candidate) bool {
	order := c.cost.compare(&other.cost)
	return order < 0 || order == 0 && c.rank < other.rank
}

// candidateOn makes the dry run on a node that the pod does not fit.
func (f *framework) candidateOn(node cluster.NodeID) (found candidate, viable bool) {
	s := f.s
	if s.st.Nodes[node].Gone || f.runFiltersWithNominatedPods(s.at(node)) != unschedulable {
		return found, false
	}
	cost, possible := f.selectVictimsOnNode(node, nil)
	return candidate{node, s.nodes.order.ranks()[node], cost}, possible
}

// candidateCache keeps the dry runs of one template from one preemption to the next.
type candidateCache struct {
	changes changedNodes
	viable  []candidate
	// places is by node: where it is in viable, plus one.
	places []int32
	// budgetUses are the budgets that the dry runs read, as of objectVersion.
	budgetUses    map[*cluster.Budget]*budgetUse
	objectVersion int64
}

type budgetUse struct {
	allowed int
	nodes   map[cluster.NodeID]struct{}
}

// findCandidates lists them in no meaningful order. It holds only while no node is feasible
// (framework/preemption/preemption.go, DryRunPreemption).
func (f *framework) findCandidates() []candidate {
	st, c := f.s.st, &f.candidates
	nomineesMayCount := len(f.nominatedNodes) > 0 && slices.ContainsFunc(f.counts, func(t *domainCounts) bool { return t.unskipsFilter })
	if !f.groupable() || !f.sameForEachPod() || st.Pods[f.pod].Nominated != cluster.NoNode || nomineesMayCount || c.objectVersion != st.ObjectVersion {
		c.changes.invalidate()
	}
	if !c.changes.valid {
		c.changes.reset(len(st.Nodes))
		c.viable, c.places, c.objectVersion = c.viable[:0], zeroed(c.places, len(st.Nodes)), st.ObjectVersion
		c.budgetUses = map[*cluster.Budget]*budgetUse{}
		f.forEachNode(f.updateCandidate)
		return c.viable
	}
	for budget, r := range c.budgetUses {
		if f.s.budgets.allowed(budget) != r.allowed {
			delete(c.budgetUses, budget)
			for node := range r.nodes {
				c.changes.add(node)
			}
		}
	}
	c.changes.drain(f.updateCandidate)
	return c.viable
}

func (f *framework) updateCandidate(node cluster.NodeID) {
	s, c := f.s, &f.candidates
	if place := c.places[node]; place > 0 {
		last := c.viable[len(c.viable)-1]
		c.viable[place-1], c.places[last.node] = last, place
		c.viable, c.places[node] = c.viable[:len(c.viable)-1], 0
	}
	found, viable := f.candidateOn(node)
	if !viable {
		return
	}
	c.viable = append(c.viable, found)
	c.places[node] = int32(len(c.viable))
	for budget := range s.dryRun.allowances {
		if c.budgetUses[budget] == nil {
			c.budgetUses[budget] = &budgetUse{s.budgets.allowed(budget), map[cluster.NodeID]struct{}{}}
		}
		c.budgetUses[budget].nodes[node] = struct{}{}
	}
}

// budgetIndex remembers which budgets cover a template, and during one cycle what each allows.
type budgetIndex struct {
	st            *cluster.State
	objectVersion int64
	covering      map[*cluster.Template][]*cluster.Budget
	allowances    map[*cluster.Budget]int
	// lag is how many of its preempted pods each budget's status still counts as healthy.
	lag int
}

func (b *budgetIndex) begin(st *cluster.State) {
	if b.st == nil || b.objectVersion != st.ObjectVersion {
		b.covering, b.allowances = map[*cluster.Template][]*cluster.Budget{}, map[*cluster.Budget]int{}
	}
	b.st, b.objectVersion = st, st.ObjectVersion
	clear(b.allowances)
}

// over differs from eviction: an empty selector matches nothing, and nor does a pod with no labels.
func (b *budgetIndex) over(t *cluster.Template) []*cluster.Budget {
	covering, known := b.covering[t]
	if !known {
		for _, budget := range b.st.BudgetsOver(t) {
			if len(t.Labels) > 0 && !budget.Selector.Empty() {
				covering = append(covering, budget)
			}
		}
		b.covering[t] = covering
	}
	return covering
}

func (b *budgetIndex) allowed(budget *cluster.Budget) int {
	allowed, known := b.allowances[budget]
	if !known {
		allowed = allowedWithLag(b.st, budget, b.lag)
		b.allowances[budget] = allowed
	}
	return allowed
}
