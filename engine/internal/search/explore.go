// Package search tries the tie-breaks that the canonical run did not take, and the races.
//
// It walks the tree of decisions depth first. Symmetric options are tried once, and a state that is
// symmetric to a visited one is not expanded again. Of the moves that commute, only one order is tried.
package search

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// DefaultBudget ends a search within a few seconds.
const DefaultBudget = 150_000

// The default budget is overdrawn for minRuns whole runs, up to maxBudgets in all.
const minRuns, maxBudgets = 5, 4

// A quick search has an eighth of the budget, and at least two whole runs if the whole budget covers
// those. The cost of a race grows with the square of the pods that move at once.
const quickShare, quickRuns = 8, 2

// visitsPerUnit is how many visits to a node or a pod make a unit of the budget. It is about what
// one state of a small cluster costs.
const visitsPerUnit = 400

// backlogPerVisit is how many of the queued pods a move of a race goes through for the cost of a visit.
const backlogPerVisit = 2

// Options steer a search.
type Options struct {
	// Budget is in units of work. Zero is DefaultBudget.
	Budget int
	// Quick makes do with a part of the default budget.
	Quick bool
	// OnlyDomains tries every domain of each `any`, and takes the first by name otherwise.
	OnlyDomains bool
	// Races searches the order of moves together with the ties.
	Races bool
	// NamesMatter says that a rule or a plugin reads names, so that no two nodes or pods are symmetric.
	NamesMatter bool
	// LabelsMatter says that they may read any label or field of a node, so that no two zones are symmetric.
	LabelsMatter bool
	// Harmless, if set, is asked as a step picks any one node. It may give a test for the nodes with
	// which the run is sure to hold, and those are not tried.
	Harmless func(*sim.World) func(cluster.NodeID) bool
	// Guide, if set, says which ties to try first.
	Guide Guide
	// Independence, if set, says which need not be tried.
	Independence *Independence
	// JudgeWork, if set, is a running count of what breaks has cost, in visits to a node.
	JudgeWork func() int64
	// Progress, if set, is told in words how far the work has got.
	Progress func(status string)
}

// Verdict is what a search found.
type Verdict struct {
	// Exhaustive means that no run breaks the scenario.
	Exhaustive bool
	// Runs counts those that were followed to their end.
	States, Runs int
	Counter      *Counterexample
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
	ctx      context.Context
	start    *sim.World
	breaks   func(*sim.World) bool
	keyer    *keyer
	harmless func(*sim.World) func(cluster.NodeID) bool
	guide    Guide
	// independence may be nil.
	independence *Independence
	racing       bool
	reducer      reducer
	progress     func(string)
	// work counts visits to nodes and pods, as budget does.
	work, budget int64
	states, runs int
	// sampled counts the whole runs outside the depth-first search. It reaches minRuns even beyond the
	// budget, though not beyond overdraft.
	sampled, minRuns int
	overdraft        int64
	// runWork is what the last of them cost.
	runWork int64
	// found is set with the path of a run that breaks.
	found bool
	path  path
}

// Explore looks for a run, from a world in which nothing has happened yet, after some step of
// which breaks is true.
func Explore(ctx context.Context, start *sim.World, breaks func(*sim.World) bool, options Options) Verdict {
	return newExplorer(ctx, start, breaks, options).explore(options)
}

func newExplorer(ctx context.Context, start *sim.World, breaks func(*sim.World) bool, options Options) *explorer {
	e := &explorer{ctx: ctx, start: start, breaks: breaks, harmless: options.Harmless, progress: options.Progress, keyer: newKeyer(start.Program, options)}
	if options.JudgeWork != nil {
		e.breaks = func(w *sim.World) bool {
			before := options.JudgeWork()
			broke := breaks(w)
			e.work += options.JudgeWork() - before
			return broke
		}
	}
	return e
}

// allowance is the budget in visits, and for how many whole runs it may be overdrawn.
func (o Options) allowance() (budget int64, runs int) {
	switch {
	case o.Budget > 0:
		return int64(min(o.Budget, 1<<50)) * visitsPerUnit, 0
	case o.Quick:
		return DefaultBudget / quickShare * visitsPerUnit, quickRuns
	default:
		return DefaultBudget * visitsPerUnit, minRuns
	}
}

func (e *explorer) explore(options Options) Verdict {
	e.budget, e.minRuns = options.allowance()
	if e.overdraft = maxBudgets * e.budget; options.Quick {
		e.overdraft = quickShare * e.budget
	}
	e.racing, e.reducer.work = options.Races, &e.work
	if e.guide, e.independence = options.Guide, options.Independence; e.independence.ignoresNodes() {
		e.keyer.ignoresNodes = true
	}
	step, end := e.playPrefix(options.Races, options.OnlyDomains)
	e.discardUnlessStart(step)
	e.start, e.work = end, 0
	var exhaustive bool
	switch {
	case options.OnlyDomains:
		e.searchDomains()
	case options.Races:
		exhaustive = e.searchRaces(e.budget)
	default:
		exhaustive = e.searchTies(e.budget)
	}
	verdict := Verdict{Runs: e.runs, Exhaustive: exhaustive && !e.found, States: max(e.states, 1)}
	if e.found {
		verdict.Counter = e.trace(e.shrink(e.path))
	}
	return verdict
}

// searchTies reports whether it has covered every tie-break.
func (e *explorer) searchTies(budget int64) (exhaustive bool) {
	// Most scenarios are proved within the first part. For the others, random runs reach the
	// early decisions, which a depth-first search comes back to last.
	all := e.newDFS(false)
	if all.resume(budget / 8) {
		return true
	}
	e.searchDomains()
	e.searchDirected(budget * 2 / 8)
	e.sampled = 0
	e.sampleExtremes(budget * 4 / 8)
	e.sample(budget * 4 / 8)
	if all.resume(budget) {
		return true
	}
	e.sample(budget)
	return false
}

// searchDomains tries every domain of each `any`, whatever the budget.
func (e *explorer) searchDomains() {
	if !e.found && slices.ContainsFunc(e.start.Program.Scenario.Steps, scenario.Step.PicksDomain) {
		spent := e.work
		e.newDFS(true).resume(unbounded)
		e.work = spent
	}
}

// playPrefix makes the transitions before the first that decides something or ends the run. On a
// snapshot they are most of the work. It gives the world after them, and that as its step began.
func (e *explorer) playPrefix(racing, onlyDomains bool) (step, end *sim.World) {
	play := func(limit int) (w *sim.World, count int) {
		w, ch := step.Clone(), path{racing: racing}.follower(nil)
		ch.world, ch.onlyDomains = w, onlyDomains
		for ; count < limit && e.ctx.Err() == nil; count++ {
			settled, broke := e.advance(w, ch)
			if broke || w.Over() || ch.made != [seriesCount]int{} {
				break
			}
			if settled {
				e.discardUnlessStart(step)
				step, count = w.Clone(), -1
			}
		}
		return w, count
	}
	// A transition cannot be taken back, so a first pass finds how many the last step has.
	step = e.start
	ahead, count := play(math.MaxInt)
	ahead.State.Discard()
	end, _ = play(count)
	return step, end
}

func (e *explorer) discardUnlessStart(w *sim.World) {
	if w != e.start {
		w.State.Discard()
	}
}

const unbounded = 1 << 62

func (e *explorer) stopped(limit int64) bool { return e.found || e.work >= limit || e.ctx.Err() != nil }

func (e *explorer) showProgress() {
	if e.progress == nil {
		return
	}
	what := "ties"
	if e.racing {
		what = "races"
	}
	e.progress(fmt.Sprintf("searching %s, %s, %d%% of the budget", what, words.Count(e.runs, "run"), min(e.work/max(e.budget/100, 1), 100)))
}

func size(w *sim.World) int64 {
	return int64(len(w.State.Nodes) + len(w.State.Pods) + len(w.State.Workloads))
}

// bulk is what a pass costs that only copies or compares a world's records, which is quicker than visiting each.
func bulk(w *sim.World) int64 {
	const small, perVisit = 256, 4
	return min(size(w), small) + max(size(w)-small, 0)/perVisit
}

func (e *explorer) clone(w *sim.World) *sim.World {
	e.work += 40 + bulk(w)
	return w.Clone()
}

func countedWork(w *sim.World) int64 {
	return w.Scheduler.Work() + w.Controllers.Work() + w.Autoscalers.Work()
}

// advance makes one transition and counts its work. It reports whether a step ended with it, and
// whether that step broke the scenario.
func (e *explorer) advance(w *sim.World, ch *picker) (settled, broke bool) {
	before, changes, backlog, now := countedWork(w), len(w.State.Journal), w.Backlog(), w.State.Now
	if settled = w.Advance(ch.chooser()); ch.recorder != nil {
		ch.recorder.end(w)
	}
	if w.Racing() {
		e.work += int64(w.Backlog()) / backlogPerVisit
		if w.Draining {
			// Each move asks the budget of every pod that is left to evict.
			e.work += 8 * int64(len(w.Listed()))
		}
	}
	counted := countedWork(w) - before
	switch {
	case counted > 0 || w.Backlog() < backlog:
	case w.State.Now > now:
		// The timers may have looked at everything, though only briefly.
		counted = size(w) / 16
	default:
		// A part of a step, or another loop, deals with a few workloads or nodes.
		counted = min(size(w), 1024) / 16
	}
	e.work += 5 + counted + 5*int64(len(w.State.Journal)-changes) + ch.listed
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
		// Nothing is judged until the queue is empty, so a race that cannot empty it ends here.
		if queued := int64(w.Backlog()); w.Racing() && e.work+queued*queued/(2*backlogPerVisit) > limit {
			e.work = max(e.work, limit)
		}
	}
	return false
}
