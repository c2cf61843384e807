package search

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/sim"
)

// searchRaces reports whether it has covered every order of moves, with every tie-break.
func (e *explorer) searchRaces(budget int64) (exhaustive bool) {
	all := e.newDFS(false)
	if all.resume(budget / 16) {
		return true
	}
	// What a real cluster nearly always does comes first, and then the runs with one delay.
	for _, slow := range [][]sim.MoveKind{{sim.Stop}, {sim.Start}, {sim.Stop, sim.Start}} {
		if !e.stopped(e.limitFor(budget)) {
			e.try(slowly(slow), e.limitFor(e.work+budget))
		}
	}
	e.delayEach(e.work + budget/16)
	e.sample(budget * 3 / 8)
	if e.keyer.counters {
		// Few rules that could read a pod's name do. This search cannot prove anything, but it is far smaller.
		nameless := e.newDFS(false)
		nameless.keyer = e.keyer.blindToPodNames()
		nameless.resume(budget * 3 / 4)
	}
	if all.resume(budget) {
		return true
	}
	e.sample(budget)
	return false
}

// slowly makes some kinds of move only when no other is left.
func slowly(kinds []sim.MoveKind) *picker {
	return &picker{history: history{path: path{racing: true}}, decide: func(d *decision) (index, rank int) {
		rank = max(slices.IndexFunc(d.moves, func(m sim.Move) bool { return !slices.Contains(kinds, m.Kind) }), 0)
		return d.indexOf(rank), rank
	}}
}

// delayEach makes one run for each move of the run with no delay, in which that move comes as late as it can.
func (e *explorer) delayEach(limit int64) {
	if e.stopped(limit) {
		return
	}
	undelayed := schedule{}.follower()
	e.try(undelayed, limit)
	for _, move := range undelayed.recorder.moves {
		if e.stopped(limit) {
			return
		}
		e.try(schedule{{event: move, until: event{step: -1}}}.follower(), limit)
	}
}
