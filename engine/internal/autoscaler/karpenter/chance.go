package karpenter

import (
	"fmt"
	"math"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Karpenter leaves much to chance: the order of Go's maps, of pods' UIDs and of nodes' names. Most
// of those picks change nothing, and it makes them anew for each node that it thinks of removing.
// So a decision is first made here under every sequence of picks, and the search is asked only
// which of the different outcomes to take.

// mostRuns bounds that. Past it, the search gets the picks themselves.
const mostRuns = 256

// odometer is a Chooser that counts through all sequences of picks.
type odometer struct {
	choice.First
	picks, options []int
	made           int
}

func (*odometer) Canonical() bool { return false }

func (o *odometer) Option(_ choice.Tie, names []string) int { return o.pick(len(names)) }

func (o *odometer) Node(st *cluster.State, _ choice.Tie, tied []cluster.NodeID) cluster.NodeID {
	st.SortNodes(tied)
	return tied[o.pick(len(tied))]
}

func (o *odometer) pick(options int) int {
	if options == 1 {
		return 0
	}
	if o.made == len(o.picks) {
		o.picks, o.options = append(o.picks, 0), append(o.options, options)
	}
	o.made++
	return o.picks[o.made-1]
}

// next turns to the next sequence, and reports whether there is one.
func (o *odometer) next() bool {
	o.made = 0
	for last := len(o.picks) - 1; last >= 0; last-- {
		if o.picks[last]++; o.picks[last] < o.options[last] {
			o.picks, o.options = o.picks[:last+1], o.options[:last+1]
			return true
		}
	}
	return false
}

// sequences is how many there would be if all were as long as this one.
func (o *odometer) sequences() int {
	product := 1
	for _, options := range o.options {
		product = min(product*options, math.MaxInt32)
	}
	return product
}

// outcome is the result of a decision. Equal keys mean equal effects.
type outcome interface {
	fmt.Stringer
	key() string
}

// possibilities are the outcomes of a decision, the canonical one first.
type possibilities[T outcome] struct {
	decide func(choice.Chooser) T
	// all is nil if there are too many runs to list them.
	all []T
}

func possible[T outcome](canonical bool, decide func(choice.Chooser) T) possibilities[T] {
	p := possibilities[T]{decide: decide}
	if canonical {
		p.all = []T{decide(choice.First{})}
		return p
	}
	seen := map[string]bool{}
	for o, runs := (&odometer{}), 1; ; runs++ {
		if result := decide(o); !seen[result.key()] {
			seen[result.key()], p.all = true, append(p.all, result)
		}
		if max(runs, o.sequences()) > mostRuns {
			p.all = nil
			return p
		}
		if !o.next() {
			return p
		}
	}
}

func (p possibilities[T]) choose(ch choice.Chooser, what string) T {
	if p.all == nil {
		return p.decide(ch)
	}
	return pick(ch, what, p.all, T.String)
}

// pick takes one of some options, which are in their canonical order.
func pick[T any](ch choice.Chooser, what string, options []T, name func(T) string) T {
	if len(options) == 1 || ch.Canonical() {
		return options[0]
	}
	names := make([]string, len(options))
	for i, option := range options {
		names[i] = name(option)
	}
	return options[ch.Option(choice.Tie{Kind: choice.Other, What: what}, names)]
}

func itself(name string) string { return name }
