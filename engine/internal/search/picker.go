package search

import (
	"cmp"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// series is a sort of decision that is numbered by itself. A run that only tries domains is not
// asked about ties, and one that does not race is not asked about moves.
type series uint8

const (
	ties series = iota
	domains
	races
	seriesCount
)

// place is where a decision comes in a run.
type place struct {
	series series
	index  int
}

// deviation is a decision that took another option than the first.
type deviation struct {
	place
	rank int
}

// path is all that sets a run apart from the canonical one.
type path struct {
	racing     bool
	deviations []deviation
}

// history counts the decisions that a run has made, and lists those that deviate.
type history struct {
	made [seriesCount]int
	path
}

// decision is a choice among at least two options. One of nodes, pods, names and moves lists them.
type decision struct {
	place
	choice.Tie
	st    *cluster.State
	nodes []cluster.NodeID
	pods  []cluster.PodID
	names []string
	moves []sim.Move
}

func (d *decision) count() int { return len(d.nodes) + len(d.pods) + len(d.names) + len(d.moves) }

// sorted reports whether the options came in the order of their ranks.
func (d *decision) sorted() bool { return d.nodes == nil && d.pods == nil }

// sort puts the options in the order of their ranks.
func (d *decision) sort() {
	if d.st != nil {
		d.st.SortNodes(d.nodes)
		d.st.SortPods(d.pods)
	}
}

// rankOf is the rank of the option at some index.
func (d *decision) rankOf(index int) (rank int) {
	if d.sorted() {
		return index
	}
	for i := range d.count() {
		if d.nodes != nil && cmp.Less(d.st.Nodes[d.nodes[i]].Name, d.st.Nodes[d.nodes[index]].Name) ||
			d.pods != nil && d.st.ComparePods(d.pods[i], d.pods[index]) < 0 {
			rank++
		}
	}
	return rank
}

// indexOf is where the option of some rank is.
func (d *decision) indexOf(rank int) int {
	switch {
	case rank > 0 || d.sorted():
		d.sort()
		return min(rank, d.count()-1)
	case d.nodes != nil:
		return slices.Index(d.nodes, choice.First{}.Node(d.st, d.Tie, d.nodes))
	default:
		return slices.Index(d.pods, choice.First{}.Pod(d.st, d.Tie, d.pods))
	}
}

// picker is a Chooser that numbers the decisions, leaves them to a strategy, and keeps the history.
type picker struct {
	history
	// decide gives the index of an option and its rank. It may reorder the options.
	decide      func(d *decision) (index, rank int)
	onlyDomains bool
	world       *sim.World
	// recorder, if set, sees every move, even one that had no alternative.
	recorder *recorder
	// listed counts the options seen, as work.
	listed int64
}

// chooser is the picker as a world must see it.
func (p *picker) chooser() choice.Chooser {
	if p.racing {
		return racer{p}
	}
	return p
}

func (p *picker) Canonical() bool { return p.onlyDomains }

func (p *picker) Node(st *cluster.State, tie choice.Tie, tied []cluster.NodeID) cluster.NodeID {
	return tied[p.pick(decision{Tie: tie, st: st, nodes: tied})]
}

func (p *picker) Pod(st *cluster.State, tie choice.Tie, tied []cluster.PodID) cluster.PodID {
	return tied[p.pick(decision{Tie: tie, st: st, pods: tied})]
}

func (p *picker) Option(tie choice.Tie, names []string) int {
	return p.pick(decision{Tie: tie, names: names})
}

// racer is a picker that is asked about the order of moves too.
type racer struct{ *picker }

func (r racer) Move(w *sim.World, moves []sim.Move) int {
	index := r.pick(decision{place: place{series: races}, st: w.State, moves: moves})
	if r.recorder != nil {
		r.recorder.begin(w, moves, index)
	}
	return index
}

func (p *picker) pick(options decision) int {
	if options.count() == 1 {
		return 0
	}
	d := new(options)
	if d.Kind == choice.Domain {
		d.series = domains
	} else if p.onlyDomains {
		return d.indexOf(0)
	}
	d.index = p.made[d.series]
	// Moves are neither scored nor sorted.
	p.listed += int64(d.count() - len(d.moves)*3/4)
	index, rank := p.decide(d)
	if p.made[d.series]++; rank > 0 {
		p.deviations = append(p.deviations, deviation{d.place, rank})
	}
	return index
}
