// Package search tries the tie-breaks that the canonical run did not take.
//
// It walks the tree of decisions depth first. Symmetric options are tried once, and a state that is
// symmetric to a visited one is not expanded again.
package search

import (
	"context"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// DefaultBudget ends a search within a few seconds.
const DefaultBudget = 150_000

// visitsPerUnit is how many visits to a node or a pod make a unit of the budget. It is about what
// one state of a small cluster costs.
const visitsPerUnit = 400

// Options steer a search.
type Options struct {
	// Budget is in units of work. Zero is DefaultBudget.
	Budget int
	// OnlyDomains tries every domain of each `any`, and takes the first by name otherwise.
	OnlyDomains bool
	// NamesMatter says that a rule or a plugin reads names, so that no two nodes or pods are symmetric.
	NamesMatter bool
	// LabelsMatter says that they may read any label or field of a node, so that no two zones are symmetric.
	LabelsMatter bool
	// JudgeWork, if set, is a running count of what breaks has cost, in visits to a node.
	JudgeWork func() int64
}

// Verdict is what a search found.
type Verdict struct {
	// Exhaustive means that no tie-break breaks the scenario.
	Exhaustive bool
	States     int
	Counter    *Counterexample
}

// Counterexample is a run that breaks the scenario.
type Counterexample struct {
	// Replay is its token.
	Replay string
	// Picks tells the decisions that matter, and Fix what would make the outcome certain.
	Picks []string
	Fix   string
}

type explorer struct {
	ctx    context.Context
	start  *sim.World
	breaks func(*sim.World) bool
	keyer  *keyer
	// work counts visits to nodes and pods.
	work   int64
	states int
	// found is set with the path of a run that breaks.
	found bool
	path  path
}

// Explore looks for a run, from a world in which nothing has happened yet, after some step of
// which breaks is true.
func Explore(ctx context.Context, start *sim.World, breaks func(*sim.World) bool, options Options) Verdict {
	e := &explorer{ctx: ctx, start: start, breaks: breaks, keyer: newKeyer(start.Program, options)}
	if options.JudgeWork != nil {
		e.breaks = func(w *sim.World) bool {
			before := options.JudgeWork()
			broke := breaks(w)
			e.work += options.JudgeWork() - before
			return broke
		}
	}
	return e.explore(options)
}

func (e *explorer) explore(options Options) Verdict {
	budget := int64(min(options.Budget, 1<<50)) * visitsPerUnit
	if budget <= 0 {
		budget = DefaultBudget * visitsPerUnit
	}
	e.skipSetup()
	// Most scenarios are proved within the first part. For the others, random runs reach the
	// early decisions, which a depth-first walk comes back to last.
	all, exhaustive := e.newDFS(false), false
	if !options.OnlyDomains {
		exhaustive = all.resume(budget / 8)
	}
	if !exhaustive && !e.found && slices.ContainsFunc(e.start.Program.Scenario.Steps, scenario.Step.PicksDomain) {
		spent := e.work
		e.newDFS(true).resume(unbounded)
		e.work = spent
	}
	if !exhaustive && !options.OnlyDomains {
		e.sample(budget * 3 / 8)
		if exhaustive = all.resume(budget); !exhaustive {
			e.sample(budget)
		}
	}
	verdict := Verdict{Exhaustive: exhaustive && !e.found, States: max(e.states, 1)}
	if e.found {
		verdict.Counter = e.trace(e.shrink(e.path))
	}
	return verdict
}

// skipSetup makes the first transition once for all runs. It loads the nodes and a snapshot's pods.
func (e *explorer) skipSetup() {
	w, ch := e.start.Clone(), path(nil).follower(nil)
	ch.onlyDomains = false
	if settled := w.Advance(ch); !settled && ch.ties == 0 {
		e.start = w
	}
}

const unbounded = 1 << 62

func (e *explorer) stopped(limit int64) bool { return e.found || e.work >= limit || e.ctx.Err() != nil }

func size(w *sim.World) int64 {
	return int64(len(w.State.Nodes) + len(w.State.Pods) + len(w.State.Workloads))
}

func (e *explorer) clone(w *sim.World) *sim.World {
	e.work += 40 + size(w)
	return w.Clone()
}

// advance makes one transition and counts its work. It reports whether a step ended with it, and
// whether that step broke the scenario.
func (e *explorer) advance(w *sim.World, ch *picker) (settled, broke bool) {
	scheduled, changes := w.Scheduler.Work(), len(w.State.Journal)
	autoscaled := w.Autoscalers.Work()
	settled = w.Advance(ch)
	if scheduled = w.Scheduler.Work() - scheduled; scheduled == 0 {
		// A controller may have looked at everything, though only briefly.
		scheduled = size(w) / 16
	}
	e.work += 5 + scheduled + 5*int64(len(w.State.Journal)-changes) + ch.listed
	e.work += w.Autoscalers.Work() - autoscaled
	if ch.listed = 0; !settled {
		return false, false
	}
	e.work += 40 + 2*size(w)
	return true, e.ctx.Err() == nil && (e.breaks(w) || len(w.Errors) > 0 || w.Loop != nil)
}

// play runs a world to its end, unless the work reaches limit first, and reports whether it broke.
func (e *explorer) play(ch *picker, limit int64) bool {
	w := e.clone(e.start)
	for ch.world = w; !w.Over() && e.work < limit && e.ctx.Err() == nil; {
		if _, broke := e.advance(w, ch); broke {
			return true
		}
	}
	return false
}
