package karpenter

import (
	"cmp"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// candidate is one of Karpenter's nodes, as disruption sees it: NewCandidate in pkg/controllers/disruption/types.go.
type candidate struct {
	*nodeInfo
	claim *cluster.NodeClaim
	// pods are those that need another node.
	pods  []cluster.PodID
	price float64
	// cost is one, plus that of evicting the pods.
	cost float64
	// nodeBlocker and podBlocker say what keeps the node, if anything does.
	nodeBlocker, podBlocker string
}

func (c *candidate) blocker() string { return cmp.Or(c.nodeBlocker, c.podBlocker) }

func (c *candidate) isEmpty() bool { return c.cost <= 1 }

func (c *candidate) savingsRatio() float64 { return c.price / c.cost }

// candidates lists, by name, the nodes that Karpenter owns and is not deleting.
func (v *view) candidates() (all []*candidate) {
	for _, n := range v.active {
		if n.pool == nil || n.booting() || v.st.Nodes[n.id].Claim == nil {
			continue
		}
		c := &candidate{nodeInfo: n, claim: v.st.Nodes[n.id].Claim, price: n.price(), cost: 1}
		switch {
		case v.before(c.claim.NominatedUntil):
			c.nodeBlocker = "it is new, or a pending pod is meant for it"
		case n.spec.Object.Annotations[doNotDisrupt] == "true":
			c.nodeBlocker = "it is annotated " + doNotDisrupt
		}
		for id, p := range v.st.PodsOn(n.id) {
			if blocker := v.blocker(p); blocker != "" {
				c.podBlocker = max(c.podBlocker, autoscaler.ShortName(p.Template.Namespace, p.Name)+" "+blocker)
			}
			if reschedulable(v.st, p) {
				c.pods, c.cost = append(c.pods, id), c.cost+evictionCost(p)
			}
		}
		all = append(all, c)
	}
	return all
}

// whyNotConsolidated says what rules a node out before any simulation: ShouldDisrupt in emptiness.go and consolidation.go.
func (c *candidate) whyNotConsolidated() string {
	switch {
	case c.blocker() != "":
		return c.blocker()
	case c.pool.consolidateAfter == cluster.Never:
		return "consolidateAfter is Never"
	case !c.isEmpty() && c.pool.policy == whenEmpty:
		return "it is not empty, and the policy is " + whenEmpty
	case c.settling:
		return "its pods changed within consolidateAfter, which ends at " + words.Duration(after(c.claim.LastPodEvent, c.pool.consolidateAfter))
	case !c.isEmpty() && (c.instanceType == nil || c.spec.Zone() == "" || c.spec.Object.Labels[capacityTypeLabel] == ""):
		return "its instance type, zone or capacity type is not known"
	}
	return ""
}

// mayDrift tells whether a drifted node may be replaced. A terminationGracePeriod overrides its pods.
func (c *candidate) mayDrift() bool {
	return c.claim.DriftedSince != cluster.Never && c.nodeBlocker == "" && (c.podBlocker == "" || c.claim.GracePeriod != cluster.Never)
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !keep(one) })
}

// consolidatable lists the empty candidates, or the others, with the greatest saving for the least disruption first.
func consolidatable(all []*candidate, wantEmpty bool) []*candidate {
	list := filter(all, func(c *candidate) bool { return c.isEmpty() == wantEmpty && c.whyNotConsolidated() == "" })
	slices.SortStableFunc(list, bySavings)
	return list
}

func bySavings(a, b *candidate) int { return cmp.Compare(b.savingsRatio(), a.savingsRatio()) }

// leading is the start of a sorted list that ranks equal.
func leading[T any](sorted []T, rank func(a, b T) int) []T {
	end := 1
	for end < len(sorted) && rank(sorted[0], sorted[end]) == 0 {
		end++
	}
	return sorted[:end]
}

// pickNode stands for the order of the map in which Karpenter keeps its nodes.
func (v *view) pickNode(ch choice.Chooser, tied []*candidate) *candidate {
	if len(tied) == 1 || ch.Canonical() {
		return tied[0]
	}
	ids := make([]cluster.NodeID, len(tied))
	for i, c := range tied {
		ids[i] = c.id
	}
	id := ch.Node(v.st, choice.Tie{Kind: choice.NodeOrder, What: "disrupted first"}, ids)
	return tied[slices.IndexFunc(tied, func(c *candidate) bool { return c.id == id })]
}

func without(all []*candidate, one *candidate) []*candidate {
	return filter(all, func(c *candidate) bool { return c != one })
}

func namesOf(candidates []*candidate) []string {
	names := make([]string, len(candidates))
	for i, c := range candidates {
		names[i] = c.spec.Name
	}
	slices.Sort(names)
	return names
}
