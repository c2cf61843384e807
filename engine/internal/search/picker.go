package search

import (
	"cmp"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// place is where a decision comes in a run. Domains are counted apart from other ties, since a run
// that only tries domains is not asked about the others.
type place struct {
	domain bool
	index  int
}

// deviation is a decision that took another option than the first by name.
type deviation struct {
	place
	rank int
}

// path is all that sets a run apart from the canonical one.
type path []deviation

// history counts the decisions that a run has made, and lists those that deviate.
type history struct {
	ties, domains int
	path          path
}

// decision is a tie among at least two options. One of nodes, pods and names lists them.
type decision struct {
	place
	choice.Tie
	st    *cluster.State
	nodes []cluster.NodeID
	pods  []cluster.PodID
	names []string
}

func (d *decision) count() int { return len(d.nodes) + len(d.pods) + len(d.names) }

// sort puts the options in the order of their ranks.
func (d *decision) sort() {
	if d.st != nil {
		d.st.SortNodes(d.nodes)
		d.st.SortPods(d.pods)
	}
}

// rankOf is the rank of the option at some index.
func (d *decision) rankOf(index int) (rank int) {
	if d.names != nil {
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
	case rank > 0 || d.names != nil:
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
	// listed counts the options seen, as work.
	listed int64
}

func (p *picker) Canonical() bool { return p.onlyDomains }

func (p *picker) Node(st *cluster.State, tie choice.Tie, tied []cluster.NodeID) cluster.NodeID {
	return tied[p.pick(&decision{Tie: tie, st: st, nodes: tied})]
}

func (p *picker) Pod(st *cluster.State, tie choice.Tie, tied []cluster.PodID) cluster.PodID {
	return tied[p.pick(&decision{Tie: tie, st: st, pods: tied})]
}

func (p *picker) Option(tie choice.Tie, names []string) int {
	return p.pick(&decision{Tie: tie, names: names})
}

func (p *picker) pick(d *decision) int {
	d.domain = d.Kind == choice.Domain
	if d.count() == 1 {
		return 0
	}
	if p.onlyDomains && !d.domain {
		return d.indexOf(0)
	}
	counter := &p.ties
	if d.domain {
		counter = &p.domains
	}
	d.index = *counter
	*counter++
	p.listed += int64(d.count())
	index, rank := p.decide(d)
	if rank > 0 {
		p.path = append(p.path, deviation{d.place, rank})
	}
	return index
}
