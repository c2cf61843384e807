package recorded

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// explorer is a chooser that goes through every sequence of picks, one for each run of a cycle.
type explorer struct {
	picks []pick
	next  int
	// offered are the nodes of the latest tie among nodes.
	offered []string
}

type pick struct{ taken, options int }

func (*explorer) Canonical() bool { return false }

func (e *explorer) Node(st *cluster.State, _ choice.Tie, tied []cluster.NodeID) cluster.NodeID {
	st.SortNodes(tied)
	e.offered = nil
	for _, id := range tied {
		e.offered = append(e.offered, st.Nodes[id].Name)
	}
	return tied[e.take(len(tied))]
}

func (e *explorer) Pod(st *cluster.State, _ choice.Tie, tied []cluster.PodID) cluster.PodID {
	st.SortPods(tied)
	return tied[e.take(len(tied))]
}

func (e *explorer) Option(_ choice.Tie, names []string) int { return e.take(len(names)) }

func (e *explorer) take(options int) int {
	if e.next == len(e.picks) {
		e.picks = append(e.picks, pick{options: options})
	}
	e.next++
	return e.picks[e.next-1].taken
}

// advance sets up the next sequence, if there is one.
func (e *explorer) advance() bool {
	e.next = 0
	for i, p := range slices.Backward(e.picks) {
		if p.taken+1 < p.options {
			e.picks[i].taken++
			e.picks = e.picks[:i+1]
			return true
		}
	}
	return false
}

// offeredOr lists the tied nodes by name, or the one taken if there was no tie.
func (e *explorer) offeredOr(taken string) []string {
	if e.offered == nil {
		return []string{taken}
	}
	return e.offered
}
