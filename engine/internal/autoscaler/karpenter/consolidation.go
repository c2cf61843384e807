package karpenter

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// command removes some nodes, once their replacements are ready. One with no candidates does nothing.
type command struct {
	reason       string
	candidates   []*candidate
	replacements []*claim
	// why says why there are no candidates.
	why string
}

func (c command) key() string {
	return strings.Join(namesOf(c.candidates), " ") + "\n" + claimsKey(c.replacements)
}

func (c command) acts() bool { return len(c.candidates) > 0 }

func (c command) String() string {
	switch nodes := autoscaler.Some(namesOf(c.candidates)); {
	case !c.acts():
		return "nothing"
	case len(c.replacements) == 0:
		return "the removal of " + nodes
	default:
		return "the replacement of " + nodes + " by " + showClaims(c.replacements)
	}
}

// simulate schedules the pods of some nodes, and those that wait anyway, without these nodes:
// SimulateScheduling in pkg/controllers/disruption/helpers.go.
func (v *view) simulate(reason string, candidates []*candidate, ch choice.Chooser) command {
	pods, going := slices.Clone(v.waiting), map[cluster.NodeID]bool{}
	for _, c := range candidates {
		going[c.id] = true
		for _, id := range c.pods {
			if v.movesNow(&v.st.Pods[id]) {
				pods = append(pods, v.pod(id))
			}
		}
	}
	r := v.schedule(pods, filter(v.active, func(n *nodeInfo) bool { return !going[n.id] }), reason == underutilized, ch)
	for _, f := range r.failed {
		if p := &v.st.Pods[f.id]; !p.Pending() {
			return command{why: autoscaler.ShortName(p.Template.Namespace, p.Name) + " fits on no other node, old or new"}
		}
	}
	for _, n := range r.nodes {
		if n.booting() && slices.ContainsFunc(n.pods, func(p *pod) bool { return going[v.st.Pods[p.id].Node] }) {
			return command{why: "its pods would go to a node that is still booting"}
		}
	}
	return command{reason: reason, candidates: candidates, replacements: r.claims}
}

func priceOf(candidates []*candidate) (sum float64) {
	for _, c := range candidates {
		sum += c.price
	}
	return sum
}

// consolidate removes nodes whose pods fit on the others and on at most one cheaper node:
// computeConsolidation in pkg/controllers/disruption/consolidation.go.
func (d *disruption) consolidate(candidates []*candidate, ch choice.Chooser) command {
	cmd := d.simulate(underutilized, candidates, ch)
	switch {
	case !cmd.acts():
		return cmd
	case len(cmd.replacements) > 1:
		return command{why: "its pods would need " + words.Count(len(cmd.replacements), "new node")}
	case len(cmd.replacements) == 1:
		if why := makeCheaper(cmd.replacements[0], candidates); why != "" {
			return command{why: why}
		}
	}
	if !d.worthIt(cmd) {
		return command{why: "it would save too little for the policy " + balanced}
	}
	return cmd
}

// makeCheaper narrows a replacement to the types that cost less than what it replaces, or says why it cannot.
func makeCheaper(c *claim, candidates []*candidate) (why string) {
	const noCheaper = "its pods do not fit on the other nodes, and no cheaper type holds them"
	allowed := c.requirements.get(capacityTypeLabel)
	if allowed.has(spot) && !slices.ContainsFunc(candidates, func(n *candidate) bool { return n.spec.Object.Labels[capacityTypeLabel] != spot }) {
		return "its pods do not fit on the other nodes, and spot capacity is not replaced by spot capacity"
	}
	where := placementOf(c.requirements)
	c.types = slices.SortedStableFunc(slices.Values(c.types), func(a, b *poolType) int { return cmp.Compare(a.lowestPrice(where), b.lowestPrice(where)) })
	if !c.keepBelow(priceOf(candidates)) {
		return noCheaper
	}
	if allowed.has(spot) && allowed.has(onDemand) {
		c.requirements = c.requirements.with(in(capacityTypeLabel, spot))
	}
	if len(candidates) == 1 {
		return ""
	}
	// Several nodes are not replaced by one of their own type or a dearer one: filterOutSameInstanceType.
	ceiling := math.MaxFloat64
	for _, n := range candidates {
		if slices.ContainsFunc(c.types, func(t *poolType) bool { return t.Name == n.instanceType.Name }) {
			ceiling = min(ceiling, n.price)
		}
	}
	if !c.keepBelow(ceiling) {
		return noCheaper
	}
	return ""
}

// keepBelow drops the types that may be launched at a price or above it, and reports whether enough are left.
func (c *claim) keepBelow(price float64) bool {
	where := placementOf(c.requirements)
	c.types = filter(c.types, func(t *poolType) bool { return t.launchPrice(where) < price })
	return len(c.types) > 0 && tooFewValues(c.types, c.requirements) == nil
}

func (t *instanceType) lowestPrice(where placement) float64 {
	lowest := math.MaxFloat64
	for _, o := range t.offerings {
		if where.allows(o) {
			lowest = min(lowest, o.price)
		}
	}
	return lowest
}

// launchPrice is that of spot capacity if there is any: WorstLaunchPrice.
func (t *instanceType) launchPrice(where placement) float64 {
	price := math.MaxFloat64
	for _, o := range t.offerings {
		if where.allows(o) {
			if price = o.price; o.capacityType == spot {
				break
			}
		}
	}
	return price
}

// worthIt holds a command to the policy Balanced: in each such pool, its share of the cost that it
// saves must be half its share of the disruption. See pkg/controllers/disruption/balanced.go.
func (d *disruption) worthIt(cmd command) bool {
	price := priceOf(cmd.candidates)
	savings := price
	for _, c := range cmd.replacements {
		if lowest := c.types[0].lowestPrice(placementOf(c.requirements)); lowest != math.MaxFloat64 {
			savings -= lowest
		}
	}
	for _, p := range d.config.pools {
		own := filter(cmd.candidates, func(c *candidate) bool { return c.pool == p })
		if p.policy != balanced || len(own) == 0 {
			continue
		}
		saved, disrupted := savings, 0.0
		if price > 0 && len(own) < len(cmd.candidates) {
			saved = float64(savings * (priceOf(own) / price))
		}
		for _, c := range own {
			disrupted += c.cost
		}
		if all := memo(&d.totals, p, d.totalsOf); all.price <= 0 || saved <= 0 || (saved/all.price)/(disrupted/all.cost) < 0.5 {
			return false
		}
	}
	return true
}

type totals struct{ price, cost float64 }

func (d *disruption) totalsOf(p *pool) (sum totals) {
	for _, n := range d.active {
		if n.booting() && n.pool == p {
			sum.price, sum.cost = sum.price+n.price(), sum.cost+1
		}
	}
	// Summed in an order that no ID decides, since the sum is rounded.
	var prices []float64
	for id, n := range d.st.AllNodes() {
		if d.config.poolOf(n.NodeSpec) != p {
			continue
		}
		prices, sum.cost = append(prices, (&nodeInfo{spec: n.NodeSpec, instanceType: p.typeOf(n.NodeSpec)}).price()), sum.cost+1
		for _, pod := range d.st.PodsOn(id) {
			if reschedulable(d.st, pod) {
				sum.cost += evictionCost(pod)
			}
		}
	}
	slices.Sort(prices)
	for _, price := range prices {
		sum.price += price
	}
	return sum
}
