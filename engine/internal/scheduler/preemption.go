package scheduler

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// cost ranks the victims of one node against those of another (framework/preemption/preemption.go, pickOneNodeForPreemption).
type cost struct {
	violations  int
	topPriority int32
	// prioritySum counts from the lowest priority there is, so that each victim adds to it.
	prioritySum int64
	victims     int
	// started is the earliest start among the victims of the top priority. Later is cheaper.
	started time.Duration
}

var (
	belowAnyCost = cost{violations: -1}
	aboveAnyCost = cost{violations: math.MaxInt}
)

func (c *cost) compare(other *cost) int {
	if *c == *other {
		return 0
	}
	return cmp.Or(
		cmp.Compare(c.violations, other.violations),
		cmp.Compare(c.topPriority, other.topPriority),
		cmp.Compare(c.prioritySum, other.prioritySum),
		cmp.Compare(c.victims, other.victims),
		cmp.Compare(other.started, c.started),
	)
}

// preempt picks the node and its victims (framework/preemption/preemption.go, SelectCandidate).
func (f *framework) preempt(ch choice.Chooser) (cluster.NodeID, []cluster.PodID) {
	if !ch.Canonical() {
		if f.s.st.NodeCount() >= f.s.contestFrom && f.hasVictimBounds() {
			return f.preemptByContest(ch)
		}
		if viable := f.findCandidates(); len(viable) > 0 {
			return f.preemptByChoice(viable, ch)
		}
		return cluster.NoNode, nil
	}
	node := f.cheapestCandidate(nil).node
	if node == cluster.NoNode {
		return node, nil
	}
	f.selectVictimsOnNode(node, nil)
	return node, f.s.dryRun.result().victims(f, ch)
}

// cheapestCandidate has NoNode and a cost above any if there is none.
func (f *framework) cheapestCandidate(except []cluster.NodeID) candidate {
	if f.maySearchVictims() {
		return f.searchVictims(except)
	}
	best, viable := &candidate{node: cluster.NoNode, cost: aboveAnyCost}, f.findCandidates()
	for i := range viable {
		if viable[i].before(best) && !slices.Contains(except, viable[i].node) {
			best = &viable[i]
		}
	}
	return *best
}

// openCandidate is a node whose cost may depend on the order in which equal pods are reprieved.
type openCandidate struct {
	candidate
	costRange
	// settled is set once the chooser has decided that order.
	settled *dryRunResult
}

// preemptByChoice asks about the order of equal pods only on the nodes where that can change
// which node wins, and on the winner if it can change the victims.
func (f *framework) preemptByChoice(viable []candidate, ch choice.Chooser) (cluster.NodeID, []cluster.PodID) {
	s, bar := f.s, aboveAnyCost
	open := make([]openCandidate, len(viable))
	for i, found := range viable {
		open[i] = openCandidate{candidate: found, costRange: f.costRangeOn(found.node)}
		if worst := open[i].worst; worst.compare(&bar) < 0 {
			bar = worst
		}
	}
	open = slices.DeleteFunc(open, func(c openCandidate) bool { return c.best.compare(&bar) > 0 })
	slices.SortFunc(open, func(a, b openCandidate) int { return cmp.Compare(a.rank, b.rank) })

	settle := func(c *openCandidate) {
		var ask picker
		if c.varies {
			ask = f.askChooser(ch)
		}
		c.cost, _ = f.selectVictimsOnNode(c.node, ask)
		c.settled = s.dryRun.result()
	}
	lowest := aboveAnyCost
	var tied []cluster.NodeID
	for i := range open {
		c := &open[i]
		if c.best != c.worst {
			settle(c)
		}
		switch order := c.cost.compare(&lowest); {
		case order < 0:
			lowest, tied = c.cost, append(tied[:0], c.node)
		case order == 0:
			tied = append(tied, c.node)
		}
	}
	node := s.choose(ch, choice.Tie{Kind: choice.PreemptionNode, Pod: f.pod}, tied)
	winner := &open[slices.IndexFunc(open, func(c openCandidate) bool { return c.node == node })]
	if winner.settled == nil {
		settle(winner)
	}
	return node, winner.settled.victims(f, ch)
}

func (f *framework) askChooser(ch choice.Chooser) picker {
	return func(options []*potentialVictim) int {
		names := make([]string, len(options))
		for i, option := range options {
			names[i] = f.s.st.Pods[option.id].FullName()
		}
		return ch.Option(choice.Tie{Kind: choice.Reprieve, Pod: f.pod, What: "spared first"}, names)
	}
}

// costRange is what the orders of equal pods on one node can come to.
type costRange struct {
	best, worst cost
	// varies says that they differ in more than which of some interchangeable pods go.
	varies bool
}

// maxOrders is how many orders are tried before a node is taken to be able to cost anything.
const maxOrders = 64

func (f *framework) costRangeOn(node cluster.NodeID) costRange {
	found := costRange{best: aboveAnyCost, worst: belowAnyCost}
	var orders pickEnumerator
	var first []int
	for range maxOrders {
		c, _ := f.selectVictimsOnNode(node, orders.pick)
		if c.compare(&found.best) < 0 {
			found.best = c
		}
		if c.compare(&found.worst) > 0 {
			found.worst = c
		}
		if len(orders.digits) == 0 {
			return found
		}
		victimCounts := f.s.dryRun.result().victimCounts()
		if first == nil {
			first = victimCounts
		}
		found.varies = found.varies || found.best != found.worst || !slices.Equal(first, victimCounts)
		if !orders.advance() {
			return found
		}
	}
	return costRange{belowAnyCost, aboveAnyCost, true}
}

// pickEnumerator is a picker that goes through every sequence of picks, one sequence for each run.
type pickEnumerator struct {
	digits []digit
	next   int
}

type digit struct{ value, options int }

func (o *pickEnumerator) pick(options []*potentialVictim) int {
	if o.next == len(o.digits) {
		o.digits = append(o.digits, digit{options: len(options)})
	}
	o.next++
	return o.digits[o.next-1].value
}

func (o *pickEnumerator) advance() bool {
	o.next = 0
	for last := len(o.digits) - 1; last >= 0; last-- {
		if o.digits[last].value++; o.digits[last].value < o.digits[last].options {
			o.digits = o.digits[:last+1]
			return true
		}
	}
	return false
}
