package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/karpenter"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/vpa"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Insight tells what the verdict on the step that has just settled reads of a workload.
type Insight interface {
	Reads(w *sim.World, v *choice.Varying) choice.Reading
}

// Proof says for what bounds hold.
type Proof struct {
	Ties, Races bool
	// Obstacle is set unless they hold for the ties.
	Obstacle Obstacle
	// InTies and InRaces, if set, narrow the search that has to follow.
	InTies, InRaces *Independence
}

// boundsShare is how many budgets the bounds may cost. They try every domain of an `any`, which a
// search does whatever its budget.
const boundsShare = 8

// Prove tries a proof with no search. If each new pod would find a node however the others fell,
// then every tie-break and every race makes the same pods, and all of them run. So one run stands
// for all, or one for each domain of an `any`.
func Prove(ctx context.Context, start *sim.World, breaks func(*sim.World) bool, insight Insight, options Options) Proof {
	budget, _ := options.allowance()
	p := &prover{explorer: newExplorer(ctx, start, breaks, options), insight: insight, limit: boundsShare * budget}
	return p.prove(options.Races)
}

type prover struct {
	*explorer
	insight Insight
	limit   int64
	room    *room
	// stepOfBase is the world as the step of the latest base began.
	stepOfBase *sim.World
	// obstacle is the first that was met.
	obstacle Obstacle
	// independence gathers what the runs have shown, and needsSearch is set if one of them needs a search.
	independence *Independence
	needsSearch  bool
	// overlooked and overlookedLink let tests spoil the proof, to show that they would notice.
	overlooked     Obstacle
	overlookedLink link
}

// meets notes an obstacle if it is present.
func (p *prover) meets(o Obstacle, present bool) {
	if present && p.obstacle == "" && o != p.overlooked {
		p.obstacle = o
	}
}

func (p *prover) prove(races bool) Proof {
	if p.readScenario(p.start.Program); p.obstacle != "" {
		return Proof{Obstacle: p.obstacle}
	}
	// The first race comes no later than the first tie, so a proof from there covers both.
	var early *sim.World
	var proof Proof
	if races {
		early = p.findBase(true)
		proof = p.holdFrom(early)
		if proof.Races, proof.InRaces = proof.Ties && proof.InTies == nil, proof.InTies; proof.Ties {
			return proof
		}
	}
	base := p.findBase(false)
	if early != nil && early.Step == base.Step && slices.Equal(early.State.Pods, base.State.Pods) {
		return proof
	}
	late := p.holdFrom(base)
	late.InRaces = proof.InRaces
	return late
}

// readScenario rules out what can read a placement, or react to one, in ways that the bounds do not know.
func (p *prover) readScenario(program *sim.Program) {
	p.meets(customScheduler, program.Scenario.Scheduler != nil)
	objects := scenario.Objects(program.Items)
	patches := slices.ContainsFunc(program.Scenario.Steps, func(step scenario.Step) bool { return len(step.Action.Footprint().Patches) > 0 })
	p.meets(resizers, vpa.MayResize(objects, p.hasMetrics(), patches) || !program.Scenario.ConsolidatesOnlyAtLimits && slices.ContainsFunc(objects, karpenter.IsNodePool))
	p.meets(namesRead, p.keyer.counters || p.keyer.boundLabels)
}

func (p *prover) hasMetrics() bool {
	return slices.ContainsFunc(p.start.Program.Scenario.Steps, func(step scenario.Step) bool { return len(step.Action.Footprint().Metrics) > 0 })
}

// findBase is the world before the first decision, which all runs share. If its step has changed
// a node by then, it is the world before that step, so that the bounds see the whole of a drain.
func (p *prover) findBase(racing bool) *sim.World {
	step, end := p.playPrefix(racing, false)
	if p.stepOfBase = step; end.Step > 0 && end.State.NodeVersion != step.State.NodeVersion {
		return step
	}
	return end
}

// holdFrom gives what holds for the ties after a base.
func (p *prover) holdFrom(base *sim.World) Proof {
	p.obstacle, p.work, p.room = "", 0, newRoom(base, &p.work)
	p.independence, p.needsSearch = &Independence{dependent: map[api.Key]bool{}}, false
	switch p.follow(base, newDemand()); {
	case p.obstacle != "":
		return Proof{Obstacle: p.obstacle}
	case p.independence.anyDependent:
		return Proof{Obstacle: discerned, InTies: p.independence}
	case p.needsSearch:
		return Proof{Ties: true, InTies: p.independence}
	default:
		return Proof{Ties: true}
	}
}

// follow makes the rest of a run, once for each domain that it could pick. It changes neither argument.
func (p *prover) follow(from *sim.World, d *demand) {
	if from.Over() {
		p.needsSearch = p.needsSearch || d.searched
		p.separate(d, from.State)
		return
	}
	for rank, count := 0, 1; rank < count && p.obstacle == ""; rank++ {
		before := p.work
		if p.progress != nil && count > 1 {
			p.progress(fmt.Sprintf("proving by bounds, domain %d of %d", rank+1, count))
		}
		ch := path{deviations: []deviation{{place{series: domains}, rank}}}.follower(func(d *decision, _ int) { count = d.count() })
		ch.world = p.clone(from)
		next := d.clone()
		next.formerly = append(slices.Clip(d.formerly), from.State)
		p.work += int64(len(next.batches))
		if p.runStep(from, ch, next); p.obstacle == "" {
			p.follow(ch.world, next)
		}
		ch.world.State.Discard()
		// The first domain pays for what the others find worked out, so the second tells their cost.
		p.meets(overBudget, p.work > p.limit || rank == 1 && p.work+(p.work-before)*int64(count-2) > p.limit)
	}
}

// runStep runs a world until its step has settled, and holds the step to the bounds.
func (p *prover) runStep(from *sim.World, ch *picker, d *demand) {
	w := ch.world
	s := &stepProof{prover: p, demand: d, before: from, w: w, st: w.State}
	for settled, read := false, 0; !settled && p.obstacle == ""; read = len(w.State.Journal) {
		var broke bool
		settled, broke = p.advance(w, ch)
		p.meets(runBreaks, broke)
		p.meets(overBudget, p.stopped(p.limit))
		s.observe(w.State.Journal[read:])
	}
	if p.obstacle == "" {
		s.conclude()
	}
}
