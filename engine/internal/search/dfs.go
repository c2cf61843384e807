package search

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/sim"
)

// maxHeld bounds the nodes and pods in all the checkpoints of one path, and so the memory. A
// tree that deep and wide is beyond any budget.
const maxHeld = 1_000_000

// checkpoint is a world between two transitions, from which several runs go on.
type checkpoint struct {
	world   *sim.World
	history history
	// held is the size of this checkpoint and those before it.
	held int64
}

// branch is a run yet to be made: from a checkpoint, with the ranks of its next decisions.
type branch struct {
	from  *checkpoint
	ranks []int
}

// dfs is a depth-first search that can be put aside and resumed.
type dfs struct {
	*explorer
	onlyDomains bool
	open        []branch
	seen        map[digest]struct{}
	abandoned   bool

	// The rest is about the current run.
	branch
	// made counts the decisions since the checkpoint.
	made int
	// known is set once the run has reached a state that another run covers.
	known bool
}

func (e *explorer) newDFS(onlyDomains bool) *dfs {
	return &dfs{explorer: e, onlyDomains: onlyDomains, seen: map[digest]struct{}{}, open: []branch{{from: &checkpoint{world: e.start}}}}
}

// resume goes on until the work reaches limit, and reports whether every run has been made.
func (k *dfs) resume(limit int64) bool {
	for len(k.open) > 0 && !k.abandoned && !k.stopped(limit) {
		k.branch, k.open = k.open[len(k.open)-1], k.open[:len(k.open)-1]
		k.run(limit)
	}
	return len(k.open) == 0 && !k.abandoned && !k.found && k.ctx.Err() == nil
}

func (k *dfs) run(limit int64) {
	w := k.clone(k.from.world)
	ch := &picker{history: k.from.history, decide: k.decide, onlyDomains: k.onlyDomains, world: w}
	k.made, k.known = 0, false
	for {
		k.keyer.world = w
		settled, broke := k.advance(w, ch)
		switch {
		case broke:
			k.found, k.path = true, ch.path
			return
		case k.known:
			return
		case w.Over():
			k.states++
			return
		case !settled && k.made == 0:
			if k.work >= limit {
				// Nothing was decided since the checkpoint, so the same branch can be run again.
				k.open = append(k.open, k.branch)
				return
			}
			continue
		}
		if !k.visit(k.keyer.state(nil)) {
			return
		}
		ch.path = slices.Clip(ch.path)
		k.branch, k.made = branch{from: &checkpoint{k.clone(w), ch.history, k.from.held + size(w)}}, 0
		if k.abandoned = k.from.held > maxHeld && !k.onlyDomains; k.abandoned || k.stopped(limit) {
			k.open = append(k.open, k.branch)
			return
		}
	}
}

// visit reports whether a state is new.
func (k *dfs) visit(key digest) bool {
	k.work += 20 + size(k.keyer.world)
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
	if k.made++; k.made <= len(k.ranks) {
		rank = k.ranks[k.made-1]
		return d.indexOf(rank), rank
	}
	if k.known = k.known || d.Left > 0 && !k.visit(k.keyer.state(d)); k.known {
		return d.indexOf(0), 0
	}
	d.sort()
	k.work += size(k.keyer.world)
	for _, other := range slices.Backward(k.keyer.representatives(d)[1:]) {
		k.work += int64(len(k.ranks)) / 8
		k.open = append(k.open, branch{k.from, append(slices.Clip(k.ranks), other)})
	}
	k.ranks = append(k.ranks, 0)
	return 0, 0
}
