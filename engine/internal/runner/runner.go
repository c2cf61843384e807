// Package runner runs a scenario: the canonical run, then the search of the other runs. It checks
// each settled step against the criteria and the rules, and gathers the findings into a Result.
package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/policy"
	"github.com/schedtest/sched-test/engine/internal/reference"
	"github.com/schedtest/sched-test/engine/internal/search"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
)

// Criteria is what each settled step must meet, beside the rules. See expect.Plan.
type Criteria interface {
	Watcher() sim.Watcher
	Holds(w *sim.World, reports []expect.Report) bool
	Failures(w *sim.World, reports []expect.Report) []expect.Failure
	Excuse(w *sim.World, reports []expect.Report) []string
	// AllowsBounds reports whether the Insight is complete.
	AllowsBounds() bool
	search.Insight
	search.Guide
}

// Hooks adapt a Runner to a scenario that was generated. Each may be left unset.
type Hooks struct {
	// Criteria stand in for the scenario's expectations.
	Criteria Criteria
	// RulesApply says after which steps the rules are evaluated.
	RulesApply func(step int) bool
	// FilterViolations edits what the rules report after each step of every run.
	FilterViolations func(*sim.World, []policy.Violation) []policy.Violation
	// Warnings adds to the rules' findings after each step. It replaces UncheckedPods.
	Warnings func(*sim.World) []Warning
	// FailOnWarn turns the warnings of rules, and each Warning, into failures.
	FailOnWarn bool
	// Harmless spares the search some of the nodes that an `any` could pick.
	Harmless HarmlessNodes
	// AfterStep sees each settled step of the canonical run.
	AfterStep func(*sim.World)
}

// HarmlessNodes is search.Options.Harmless.
type HarmlessNodes = func(*sim.World) func(cluster.NodeID) bool

// Runner runs one scenario on one cluster. Its input is known to be valid.
type Runner struct {
	Hooks
	options    Options
	program    *sim.Program
	policies   *policy.Set
	rules      *policy.Evaluator
	references reference.Report
	// golden is nil unless there is a golden file to compare or write.
	golden *goldenRun
	// timeline is nil unless the result tells what happened in each step.
	timeline *timeline
	// loaded is the world that all runs begin as.
	loaded *sim.World
}

// New compiles a scenario and its rules.
func New(sc *scenario.Scenario, options Options, scope policy.Options) (*Runner, diag.List) {
	paths := slices.Clone(sc.Policies)
	for _, path := range options.Policies {
		paths = append(paths, scenario.Path{Path: path})
	}
	policies, errs := policy.Load(paths)
	options.Read(policies.Inputs()...)
	if len(errs) > 0 {
		return nil, errs
	}
	program, errs := steps.Compile(sc, policies.Plugins(), policies.Expanders()...)
	if len(errs) > 0 {
		return nil, errs
	}
	references := reference.Check(program.Scenario)
	rules, errs := policies.NewEvaluator(program, scope)
	r := &Runner{
		options: options, program: program, policies: policies, rules: rules,
		Hooks: Hooks{Criteria: expect.NewPlan(program.Scenario, references.Absent)}, references: references,
	}
	return r, slices.Concat(references.Errors, errs)
}

// records reports whether the report or the golden file tells what happened in each step.
func (r *Runner) records() bool { return r.golden != nil || !r.options.OmitSteps }

// start gives a world for one run. Where a search follows, a snapshot is loaded once for all runs.
func (r *Runner) start(ctx context.Context, record bool) *sim.World {
	options := sim.Options{Watcher: r.Criteria.Watcher(), Record: record, Stop: ctx.Done()}
	if r.options.Ties == TiesFirst && !slices.ContainsFunc(r.program.Scenario.Steps, scenario.Step.PicksDomain) {
		return r.program.Start(options)
	}
	if r.loaded == nil {
		options.Record = r.records()
		r.loaded = r.program.Load(options)
	}
	return r.loaded.Fork(record)
}

// picks makes a chooser for one run. Each that it makes picks the same.
type picks func() choice.Chooser

// token is the search's own part of a replay token.
func (r *Runner) token(replay string) string {
	return strings.TrimPrefix(replay, replayPrefix(r.program.Scenario))
}

func (r *Runner) picks(token string) (picks, diag.List) {
	if token == "" {
		return func() choice.Chooser { return choice.First{} }, nil
	}
	token = r.token(token)
	if _, err := search.Replay(token); err != nil {
		return nil, diag.List{diag.Errorf(diag.Pos{}, "--replay: %v", err)}
	}
	return func() choice.Chooser {
		chooser, _ := search.Replay(token)
		return chooser
	}, nil
}

// everyNodeScored is the size of cluster up to which kube-scheduler scores every feasible node.
const everyNodeScored = 100

// Run makes the canonical run, or the one to replay, and then searches the ties and the races.
func (r *Runner) Run(ctx context.Context) Result {
	result := ResultOf(r.program.Scenario)
	picks, errs := r.picks(r.options.Replay)
	if len(errs) > 0 {
		return WithErrors(result, errs)
	}
	if !r.options.OmitSteps {
		r.timeline = &timeline{index: map[[2]string]int{}}
	}
	mostNodes := 0
	run := r.runOnce(ctx, picks, func(w *sim.World, violations []policy.Violation) {
		mostNodes = max(mostNodes, w.State.NodeCount())
		if !r.options.OmitSteps {
			result.Steps = append(result.Steps, stepOf(r.stepName(w.Step), w))
		}
		if r.golden != nil {
			r.golden.add(r.stepName(w.Step), w, violations)
		}
		if r.AfterStep != nil {
			r.AfterStep(w)
		}
	})
	if len(run.errors) > 0 {
		return WithErrors(result, run.errors)
	}
	result.Failures = append(result.Failures, run.failures...)
	noEffect := noEffectWarnings(r.references.Warnings)
	if r.FailOnWarn {
		result.Failures, noEffect = append(result.Failures, noEffect...), nil
	}
	result.Warnings = slices.Concat(result.Warnings, noEffect, run.warnings)
	if r.timeline != nil {
		result.Timeline = r.timeline.finished()
	}
	result.Unchecked = run.unchecked
	result.Notes = r.rules.Notes()
	if note := r.program.Scenario.VersionNote; note != "" {
		result.Notes = append(result.Notes, note)
	}
	result.Notes = append(result.Notes, scheduleNotes(r.program)...)
	for _, e := range r.references.Absent {
		result.Notes = append(result.Notes, fmt.Sprintf("skipped the optional expectation at %s: nothing matches %s", e.Pos, slices.Concat(e.Pods, e.Nodes)))
	}
	result.Ties, result.Races = Ties{States: 1, Runs: 1}, Races{Level: r.raceLevel()}
	if len(run.failures) == 0 && r.options.Replay == "" {
		r.search(ctx, &result)
		if mostNodes > everyNodeScored {
			result.Notes = append(result.Notes, fmt.Sprintf("every one of the %d nodes was scored; above %d, kube-scheduler by default scores only a sample, and may pick a node that is not the best", mostNodes, everyNodeScored))
		}
	}
	if errs := Interrupted(ctx); errs != nil {
		return WithErrors(result, errs)
	}
	if r.golden != nil && run.finished && r.options.Replay == "" {
		if errs := r.golden.finish(&result); errs != nil {
			return WithErrors(result, errs)
		}
	}
	if len(result.Failures) > 0 {
		result.Status = Fail
	}
	return result
}

func (r *Runner) stepName(step int) string { return r.program.Scenario.StepName(step) }
