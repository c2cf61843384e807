package sim

import (
	"fmt"
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/controller/kubelet"
	"github.com/schedtest/sched-test/engine/internal/controller/nodelifecycle"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/loop"
	"github.com/schedtest/sched-test/engine/internal/match"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
)

// Watcher follows a run, for expectations about what happens during a step.
type Watcher interface {
	// Begin is called as each step starts, and Observe with every change after that.
	Begin(w *World)
	Observe(st *cluster.State, changes []cluster.Change)
	// CountsRunning reports whether it can matter to the watcher if a pod becomes ready before or
	// after another is deleted.
	CountsRunning(st *cluster.State, p *cluster.Pod) bool
	Clone() Watcher
	// AppendKey adds what it remembers, for the search to tell states apart.
	AppendKey(key []byte) []byte
}

// Options say who follows a run.
type Options struct {
	Watcher Watcher
	// Record keeps World.Events.
	Record bool
	// OnAttempt sees each scheduling cycle, before its outcome is applied.
	OnAttempt func(st *cluster.State, pod cluster.PodID, outcome scheduler.Outcome, s *scheduler.Scheduler)
	// Stop, once closed, ends the run with an error.
	Stop <-chan struct{}
}

// World is one run of a Program, at some point of it.
type World struct {
	Program   *Program             `state:"derived"`
	State     *cluster.State       `state:"keyed"`
	Scheduler *scheduler.Scheduler `state:"cache"`
	// Loops has the controllers and then, from firstPeriodic on, the periodic loops.
	Loops []loop.Loop `state:"keyed"`
	// Controllers is the one of the Loops that runs workloads.
	Controllers *controller.Manager `state:"derived"`
	Autoscalers autoscaler.Set      `state:"derived"`
	Watcher     Watcher             `state:"keyed"`
	// Step is the step that is running or has just settled: 0 is the start, and n is Scenario.Steps[n-1].
	Step int `state:"keyed"`
	// Picked has the nodes that the last `any` took, sorted, and Domain says what they were: "zone b".
	Picked []string `state:"keyed"`
	Domain string   `state:"derived"`
	// Errors are mistakes in the input that showed while running. They end the run.
	Errors diag.List `state:"derived"`
	// Loop is set if the cluster never settled, which ends the run.
	Loop *Blockage `state:"derived"`
	// ConsolidatesOnlyAtLimits starts as the scenario has it. A what-if may set it.
	ConsolidatesOnlyAtLimits bool `state:"derived"`
	// Events tells what happened in this step.
	Events []string `state:"derived"`

	options       Options `state:"derived"`
	firstPeriodic int     `state:"derived"`
	queue         queue   `state:"keyed"`
	// observed is how much of the journal its followers have seen.
	observed   int `state:"cache"`
	progress   `state:"keyed"`
	churn      churn              `state:"keyed"`
	inherited  []inheritedRollout `state:"keyed"`
	scheduling bool               `state:"keyed"`
	// listed has all pods that are Listed, and some that no longer are.
	listed []cluster.PodID `state:"cache"`
	// copiedNodes is set only within DeferStaticPods.
	copiedNodes *[]copiedNode `state:"derived"`
	// kubelets is one of the Loops.
	kubelets *kubelet.Loop `state:"derived"`
	// racing means that a Racer made the last transition. lastMove decides only the order in which
	// it is offered the moves.
	racing   bool     `state:"derived"`
	lastMove MoveKind `state:"derived"`
}

// progress is how far the current step has got.
type progress struct {
	open bool `state:"keyed"`
	task int  `state:"keyed"`
	// Stage is the current task's own, and so are the time that it is waiting until and ignoresPods.
	Stage                int           `state:"keyed"`
	until                time.Duration `state:"keyed"`
	waiting, ignoresPods bool          `state:"keyed"`
	// joined means that, in a race, the current task does not wait for the cluster to settle.
	joined bool `state:"keyed"`
	// Draining means that the step has Listed some pods, and DrainStuck that those that are left
	// could not be evicted.
	Draining, DrainStuck bool `state:"keyed"`
}

// Start makes a world in which nothing has happened yet.
func (p *Program) Start(options Options) *World {
	w := &World{Program: p, State: cluster.New(), Scheduler: scheduler.New(p.Config), Watcher: options.Watcher, Step: -1, options: options}
	w.State.Kubernetes, w.ConsolidatesOnlyAtLimits = p.Scenario.Kubernetes, p.Scenario.ConsolidatesOnlyAtLimits
	w.State.SetClock(p.Scenario.Clock)
	w.startLoops(scenario.Objects(p.Items))
	return w
}

// Load is Start and the first transition, which brings in the nodes and a snapshot's pods and decides nothing.
func (p *Program) Load(options Options) *World {
	w := p.Start(options)
	w.Advance(choice.First{})
	return w
}

// Fork is Clone with another Options.Record.
func (w *World) Fork(record bool) *World {
	c := w.Clone()
	c.options.Record = record
	return c
}

// ShowAttempts sets Options.OnAttempt.
func (w *World) ShowAttempts(each func(*cluster.State, cluster.PodID, scheduler.Outcome, *scheduler.Scheduler)) {
	w.options.OnAttempt = each
}

// Unwatched is a Clone that nobody follows.
func (w *World) Unwatched() *World {
	c := w.Clone()
	c.Watcher, c.options = nil, Options{Stop: w.options.Stop}
	return c
}

// Clone makes a world that goes on by itself.
func (w *World) Clone() *World {
	w.CatchUp()
	c := *w
	c.State, c.observed = w.State.Clone(), 0
	c.cloneLoops(w.Loops)
	c.queue = w.queue.clone()
	c.Errors, c.Events, c.listed = slices.Clip(w.Errors), slices.Clip(w.Events), slices.Clone(w.listed)
	if w.Watcher != nil {
		c.Watcher = w.Watcher.Clone()
	}
	return &c
}

// Scope is the cluster as selectors see it.
func (w *World) Scope() match.Scope { return match.Scope{State: w.State, Picked: w.Picked} }

// Eventf adds a line to the step's events.
func (w *World) Eventf(format string, args ...any) {
	if w.options.Record {
		w.Events = append(w.Events, fmt.Sprintf(format, args...))
	}
}

// Fail reports an error in the input, unless the run has ended already.
func (w *World) Fail(err *diag.Error) {
	if !w.Broken() {
		w.Errors = append(w.Errors, err)
	}
}

// Over reports whether no step is left to run.
func (w *World) Over() bool {
	return w.Broken() || !w.open && w.Step == len(w.Program.Plan)-1
}

// Broken reports whether an error or an endless loop has ended the run.
func (w *World) Broken() bool { return len(w.Errors) > 0 || w.Loop != nil }

// RunStep runs the next step until it has settled, or until Errors or Loop is set. It reports
// false, and does nothing, if the run was Over.
func (w *World) RunStep(ch choice.Chooser) bool {
	if w.Over() {
		return false
	}
	for settled := false; !settled; {
		settled = w.Advance(ch)
	}
	return true
}

// Advance makes one transition, and reports whether the step ended with it.
func (w *World) Advance(ch choice.Chooser) bool {
	if !w.open {
		w.begin()
	}
	racer, racing := ch.(Racer)
	w.racing = racing && w.Step >= w.Program.Scenario.SetupSteps
	w.State.Pace = w.kubelets.Pace(w.racing, w.warm())
	var moved bool
	if w.racing {
		moved = w.race(racer)
	} else {
		moved = w.settleOnce(ch)
	}
	if !moved && !w.Broken() {
		w.runTask(ch)
	}
	w.CatchUp()
	w.State.Pace = nil
	select {
	case <-w.options.Stop:
		w.Errors.Addf(w.StepPos(), "interrupted")
	default:
	}
	return !w.open || w.Broken()
}

func (w *World) runTask(ch choice.Chooser) {
	if !w.racing || !w.joined {
		w.queue.settled()
	}
	w.joined, w.churn, w.lastMove = false, churn{}, Proceed
	if tasks := w.Program.Plan[w.Step]; w.task == len(tasks) {
		w.open = false
	} else if tasks[w.task](w, ch) {
		w.progress = progress{open: true, task: w.task + 1, joined: w.joined, Draining: w.Draining, DrainStuck: w.DrainStuck}
	}
	w.Autoscalers.Follow()
}

func (w *World) begin() {
	if w.DrainStuck {
		w.unlist()
	}
	w.Step++
	w.progress, w.Events = progress{open: true}, nil
	if w.Step == 0 || !w.Program.Scenario.Steps[w.Step-1].Continues {
		w.inheritRollouts()
	}
	if w.Watcher != nil {
		w.Watcher.Begin(w)
	}
}

// StepPos is where the current step is written.
func (w *World) StepPos() diag.Pos { return w.Program.Scenario.StepPos(w.Step) }

// CatchUp hands the journal's new entries to all who follow it.
func (w *World) CatchUp() {
	from := w.observed
	for ; w.observed < len(w.State.Journal); w.observed++ {
		c := &w.State.Journal[w.observed]
		w.queue.observe(w.State, c)
		w.churn.observe(c)
		for _, l := range w.Loops {
			l.Observe(c)
		}
	}
	if w.Watcher != nil && from < w.observed {
		w.Watcher.Observe(w.State, w.State.Journal[from:])
	}
	if w.State.PodCount() > limits.Pods && !w.Broken() {
		w.Errors.Addf(w.StepPos(), "this makes more than the limit of %d pods", limits.Pods)
	}
}

// AppendKey adds all that decides what happens next, but for the State and the Queue. Counters
// of names are left out unless asked for.
func (w *World) AppendKey(key []byte, counters bool) []byte {
	key = loop.AppendFlags(key, w.open, w.waiting, w.ignoresPods, w.joined, w.Draining, w.DrainStuck)
	key = loop.AppendFlags(key, w.scheduling, w.queue.freed, w.queue.placed)
	key = loop.AppendInts(key, w.Step, w.task, w.Stage, w.churn.created, w.churn.removed, len(w.inherited))
	key = loop.AppendInts(key, w.until, w.State.Now)
	for _, r := range w.inherited {
		key = loop.AppendInts(key, r.id)
	}
	key = loop.AppendInts(key, len(w.State.Outages))
	for _, o := range w.State.Outages {
		key = loop.AppendStrings(key, o.Key, o.Value)
	}
	for _, l := range w.Loops {
		key = l.AppendKey(key)
	}
	if counters {
		key = w.Controllers.AppendCounters(key)
	}
	if w.Watcher != nil {
		key = w.Watcher.AppendKey(key)
	}
	return key
}

// RemembersZones reports whether AppendKey adds the name of a zone.
func (w *World) RemembersZones() bool {
	return loop.Find[*nodelifecycle.Loop](w.Loops).RemembersZones()
}
