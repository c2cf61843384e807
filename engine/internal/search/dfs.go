package search

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// maxHeld bounds the nodes and pods in all the checkpoints of one path, and so the memory. A
// tree that deep and wide is beyond any budget.
const maxHeld = 1_000_000

// maxTransitionWork bounds what the decisions of one transition may cost, since the budget is only
// checked between transitions. A drain of a large cluster has thousands, and is beyond any budget too.
const maxTransitionWork = 2_000_000

// checkpoint is a world between two transitions, from which several runs go on.
type checkpoint struct {
	world   *sim.World
	history history
	// held is the size of this checkpoint and those before it.
	held int64
	// atRace means that the next decision is a race with more than one move to try.
	atRace bool
}

// branch is a run yet to be made: from a checkpoint, with the ranks of its next decisions.
type branch struct {
	from  *checkpoint
	ranks []int
}

// dfs is a depth-first search that can be put aside and resumed.
type dfs struct {
	*explorer
	keyer       *keyer
	onlyDomains bool
	// skips, if set, tells the ties at which only the first option is tried.
	skips     func(*sim.World, *decision) bool
	open      []branch
	seen      map[digest]struct{}
	abandoned bool

	// The rest is about the current run.
	branch
	picker *picker
	// made counts the decisions since the checkpoint that had more than one option to try.
	made int
	// tied is set if one of them was a tie.
	tied bool
	// began is the work done before the current transition.
	began int64
	// known is set once the run has reached a state that another run covers.
	known bool
}

func (e *explorer) newDFS(onlyDomains bool) *dfs {
	root := &checkpoint{world: e.start, history: history{path: path{racing: e.racing}}}
	k := &dfs{explorer: e, keyer: e.keyer, onlyDomains: onlyDomains, seen: map[digest]struct{}{}, open: []branch{{from: root}}}
	if e.independence != nil {
		k.skips = e.independence.covers
	}
	return k
}

// resume goes on until the work reaches limit, and reports whether every run has been made.
func (k *dfs) resume(limit int64) bool {
	for len(k.open) > 0 && !k.abandoned && !k.stopped(limit) {
		k.branch, k.open = k.open[len(k.open)-1], k.open[:len(k.open)-1]
		k.showProgress()
		k.run(limit)
		k.picker.world.State.Discard()
		k.release()
	}
	return len(k.open) == 0 && !k.abandoned && !k.found && k.ctx.Err() == nil
}

func (k *dfs) run(limit int64) {
	w := k.clone(k.from.world)
	k.picker = &picker{history: k.from.history, decide: k.decide, onlyDomains: k.onlyDomains, world: w}
	k.made, k.tied, k.known = 0, false, false
	for {
		k.keyer.world, k.began = w, k.work
		settled, broke := k.advance(w, k.picker)
		switch {
		case broke:
			k.found, k.path = true, k.picker.path
			return
		case k.known:
			return
		case w.Over():
			k.states++
			k.runs++
			return
		case settled || k.tied:
			if !k.visit(k.keyer.state(nil)) {
				return
			}
			k.checkpoint(false)
		}
		if k.abandoned || k.stopped(limit) {
			// No tie was met since the checkpoint, so the same branch can be run again.
			k.open = append(k.open, k.branch)
			return
		}
	}
}

// checkpoint makes the present state the start of the current branch.
func (k *dfs) checkpoint(atRace bool) {
	ch := k.picker
	ch.deviations = slices.Clip(ch.deviations)
	held := k.release()
	k.branch = branch{from: &checkpoint{k.clone(ch.world), ch.history, held + size(ch.world), atRace}}
	k.made, k.tied, k.abandoned = 0, false, k.from.held > maxHeld && !k.onlyDomains
}

// release lets go of the current checkpoint unless a branch is open at it. It gives the size of those that stay.
func (k *dfs) release() (held int64) {
	from := k.from
	if from.world == k.start || len(k.open) > 0 && k.open[len(k.open)-1].from == from {
		return from.held
	}
	held = from.held - size(from.world)
	from.world.State.Discard()
	return held
}

// visit reports whether a state is new.
func (k *dfs) visit(key digest) bool {
	k.work += 20 + bulk(k.keyer.world)
	if _, seen := k.seen[key]; seen {
		return false
	}
	k.seen[key] = struct{}{}
	k.states++
	return true
}

// decide follows the branch's ranks. Past them it takes the first option, and opens a branch for
// each other one that is symmetric to none before it.
func (k *dfs) decide(d *decision) (index, rank int) {
	if d.series == races {
		rank = k.decideRace(d)
		return rank, rank
	}
	if d.series == ties && k.skips != nil && k.skips(k.picker.world, d) {
		return d.indexOf(0), 0
	}
	k.tied = true
	if k.made++; k.made <= len(k.ranks) {
		rank = k.ranks[k.made-1]
		return d.indexOf(rank), rank
	}
	if k.work-k.began > maxTransitionWork && !k.onlyDomains {
		k.abandoned, k.known = true, true
	}
	if k.known = k.known || d.Left > 0 && !k.visit(k.keyer.state(d)); k.known {
		return d.indexOf(0), 0
	}
	d.sort()
	k.work += bulk(k.keyer.world)
	k.fork(k.withoutHarmless(d, k.keyer.representatives(d)))
	return 0, 0
}

// withoutHarmless drops the ranks of harmless nodes, but for the first, which the run goes on with.
func (k *dfs) withoutHarmless(d *decision, ranks []int) []int {
	if k.harmless == nil || d.Kind != choice.Domain || d.nodes == nil {
		return ranks
	}
	isHarmless := k.harmless(k.keyer.world)
	return slices.DeleteFunc(ranks, func(rank int) bool { return rank > 0 && isHarmless != nil && isHarmless(d.nodes[rank]) })
}

// decideRace tries only the moves of a persistent set. Where those are several, the state becomes
// a checkpoint, so that a branch has a race only as its first decision.
func (k *dfs) decideRace(d *decision) (rank int) {
	if k.from.atRace && k.made == 0 {
		k.made++
		return k.ranks[0]
	}
	ranks := k.reducer.persistentSet(k.picker.world, d.moves)
	if len(ranks) == 1 {
		return ranks[0]
	}
	if k.known = !k.visit(k.keyer.state(d)); k.known {
		return ranks[0]
	}
	k.checkpoint(true)
	k.made++
	k.fork(k.keyer.representativeMoves(d.moves, ranks))
	return ranks[0]
}

// fork goes on with the first of some ranks, and opens a branch for each other one.
func (k *dfs) fork(ranks []int) {
	for _, other := range slices.Backward(ranks[1:]) {
		k.work += int64(len(k.ranks)) / 8
		k.open = append(k.open, branch{k.from, append(slices.Clip(k.ranks), other)})
	}
	k.ranks = append(k.ranks, ranks[0])
}
