package karpenter

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/natural"
)

// disruption is one pass of the disruption controller: pkg/controllers/disruption/controller.go.
type disruption struct {
	*view
	all []*candidate
	// canonical means that no pick but the first is wanted.
	canonical bool
	tried     map[string]possibilities[command]
	totals    map[*pool]totals
}

func newDisruption(v *view, ch choice.Chooser) *disruption {
	return &disruption{view: v, all: v.candidates(), canonical: ch.Canonical()}
}

const whatItDisrupts = "what Karpenter disrupts"

// decide gives the command of the first method that has one.
func (d *disruption) decide(consolidating bool, ch choice.Chooser) command {
	methods := []func(choice.Chooser) command{d.drift}
	if consolidating {
		methods = []func(choice.Chooser) command{d.emptiness, d.drift, d.multiNode, d.singleNode}
	}
	for _, method := range methods {
		if cmd := possible(d.canonical, method).choose(ch, whatItDisrupts); cmd.acts() {
			return cmd
		}
	}
	return command{}
}

// try simulates the disruption of some nodes, once for each set of them.
func (d *disruption) try(reason string, candidates ...*candidate) possibilities[command] {
	return memo(&d.tried, reason+" "+strings.Join(namesOf(candidates), " "), func(string) possibilities[command] {
		return possible(d.canonical, func(ch choice.Chooser) command {
			if reason == drifted {
				return d.simulate(reason, candidates, ch)
			}
			return d.consolidate(candidates, ch)
		})
	})
}

// hopeless tells whether no picks could lead to a node's disruption.
func (d *disruption) hopeless(reason string, c *candidate) bool {
	all := d.try(reason, c).all
	return all != nil && !slices.ContainsFunc(all, command.acts)
}

// withinBudgets takes sorted candidates in order, as far as each pool's budget goes. With
// ordered, the order of the equal ones matters too, and not only which are taken.
func (d *disruption) withinBudgets(sorted []*candidate, reason string, ordered bool, ch choice.Chooser) (taken []*candidate) {
	allowed := d.allowed(reason)
	for len(sorted) > 0 {
		tied := leading(sorted, bySavings)
		sorted = sorted[len(tied):]
		for {
			if tied = filter(tied, func(c *candidate) bool { return allowed[c.pool] > 0 }); len(tied) == 0 {
				break
			}
			rivals := tied
			if !ordered {
				if rivals = filter(tied, func(c *candidate) bool { return c.pool == tied[0].pool }); len(rivals) <= allowed[tied[0].pool] {
					rivals = rivals[:1]
				}
			}
			next := d.pickNode(ch, rivals)
			allowed[next.pool]--
			taken, tied = append(taken, next), without(tied, next)
		}
	}
	return taken
}

// emptiness removes the empty nodes together: emptiness.go.
func (d *disruption) emptiness(ch choice.Chooser) command {
	return command{reason: empty, candidates: d.withinBudgets(consolidatable(d.all, true), empty, false, ch)}
}

// drift replaces one node: an empty one, or else the one that drifted first and whose pods have a place. See drift.go.
func (d *disruption) drift(ch choice.Chooser) command {
	allowed := d.allowed(drifted)
	rank := func(a, b *candidate) int {
		return cmp.Or(natural.TrueLast(len(a.pods) > 0, len(b.pods) > 0), cmp.Compare(a.claim.DriftedSince, b.claim.DriftedSince))
	}
	left := filter(d.all, func(c *candidate) bool {
		return c.mayDrift() && allowed[c.pool] > 0 && (d.canonical || !d.hopeless(drifted, c))
	})
	slices.SortStableFunc(left, rank)
	for len(left) > 0 {
		c := d.pickNode(ch, leading(left, rank))
		if cmd := d.try(drifted, c).choose(ch, whatItDisrupts); cmd.acts() {
			return cmd
		}
		left = without(left, c)
	}
	return command{}
}

// multiNode bisects for the longest start of the list that can go together: multinodeconsolidation.go.
func (d *disruption) multiNode(ch choice.Chooser) (best command) {
	const mostAtOnce = 101
	sorted := consolidatable(d.all, false)
	if len(d.withinBudgets(sorted, underutilized, false, choice.First{})) < 2 {
		return command{}
	}
	sorted = d.withinBudgets(sorted, underutilized, true, ch)
	for low, high := 1, min(len(sorted), mostAtOnce)-1; low <= high; {
		middle := (low + high) / 2
		if cmd := d.try(underutilized, sorted[:middle+1]...).choose(ch, whatItDisrupts); cmd.acts() {
			best, low = cmd, middle+1
		} else {
			high = middle - 1
		}
	}
	return best
}

// singleNode takes the pools in turn, each with its next best node, until one can go: singlenodeconsolidation.go.
func (d *disruption) singleNode(ch choice.Chooser) command {
	allowed, sorted := d.allowed(underutilized), consolidatable(d.all, false)
	mayGo := func(c *candidate) bool { return d.canonical || !d.hopeless(underutilized, c) }
	var unordered, queues [][]*candidate
	for _, p := range d.config.pools {
		if own := filter(sorted, func(c *candidate) bool { return c.pool == p }); allowed[p] > 0 && slices.ContainsFunc(own, mayGo) {
			unordered = append(unordered, own)
		}
	}
	for len(unordered) > 0 {
		next := pick(ch, "the NodePool that Karpenter consolidates first", unordered, func(own []*candidate) string { return own[0].pool.name })
		queues, unordered = append(queues, next), filter(unordered, func(own []*candidate) bool { return own[0] != next[0] })
	}
	for len(queues) > 0 {
		queue := queues[0]
		tied := leading(queue, bySavings)
		if !d.canonical {
			// Those that cannot go only use up the pool's turn, so one stands for all.
			stays := slices.IndexFunc(tied, func(c *candidate) bool { return !mayGo(c) })
			tied = filter(tied, func(c *candidate) bool { return mayGo(c) || c == tied[stays] })
		}
		c := d.pickNode(ch, tied)
		if cmd := d.try(underutilized, c).choose(ch, whatItDisrupts); cmd.acts() {
			return cmd
		}
		if queues = queues[1:]; len(queue) > 1 {
			queues = append(queues, without(queue, c))
		}
	}
	return command{}
}

// revalidate gives what is left of a proposal after its 15 seconds: validation.go.
func (d *disruption) revalidate(p *proposal, ch choice.Chooser) command {
	allowed := d.allowed(p.reason)
	cmd := command{reason: p.reason, replacements: p.replacements}
	for _, c := range consolidatable(d.all, p.reason == empty) {
		if c.claim.Proposed && allowed[c.pool] > 0 {
			allowed[c.pool]--
			cmd.candidates = append(cmd.candidates, c)
		}
	}
	if p.reason == empty {
		return cmd
	}
	if len(cmd.candidates) != p.nodes {
		return command{}
	}
	return possible(d.canonical, func(ch choice.Chooser) command {
		now := d.simulate(p.reason, cmd.candidates, ch)
		if !now.acts() || len(now.replacements) != len(cmd.replacements) {
			return command{}
		}
		for i, planned := range cmd.replacements {
			for _, t := range planned.types {
				if !slices.ContainsFunc(now.replacements[i].types, func(still *poolType) bool { return still.Name == t.Name }) {
					return command{}
				}
			}
		}
		return cmd
	}).choose(ch, whatItDisrupts)
}
