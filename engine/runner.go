package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/policy"
	"github.com/schedtest/sched-test/engine/internal/reference"
	"github.com/schedtest/sched-test/engine/internal/search"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// criteria is what each settled step is judged by, beside the rules. See expect.Plan.
type criteria interface {
	Watcher() sim.Watcher
	Holds(w *sim.World, reports []expect.Report) bool
	Failures(w *sim.World, reports []expect.Report) []expect.Failure
	Excuse(w *sim.World, reports []expect.Report) []string
}

// runner runs one scenario on one cluster. Its input is known to be sound.
type runner struct {
	options    Options
	program    *sim.Program
	policies   *policy.Set
	judge      *policy.Judge
	criteria   criteria
	references reference.Report
	// golden is nil unless there is a golden file to compare or write.
	golden *goldenRun
	// sift, if set, edits what the rules report after each step of every run.
	sift func(*sim.World, []policy.Violation) []policy.Violation
	// rulesApply, if set, says after which steps the rules are asked.
	rulesApply func(step int) bool
	// afterStep, if set, sees each settled step of the canonical run.
	afterStep func(*sim.World)
	// loaded is the world that all runs begin as.
	loaded *sim.World
}

func newRunner(sc *scenario.Scenario, options Options, scope policy.Options) (*runner, diag.List) {
	paths := slices.Clone(sc.Policies)
	for _, path := range options.Policies {
		paths = append(paths, scenario.Path{Path: path})
	}
	policies, errs := policy.Load(paths)
	if len(errs) > 0 {
		return nil, errs
	}
	program, errs := sim.Compile(sc, policies.Plugins())
	if len(errs) > 0 {
		return nil, errs
	}
	references := reference.Check(program.Scenario)
	judge, errs := policies.NewJudge(program, scope)
	r := &runner{
		options: options, program: program, policies: policies, judge: judge,
		criteria: expect.NewPlan(program.Scenario, references.Absent), references: references,
	}
	return r, slices.Concat(references.Errors, errs)
}

// records reports whether the report or the golden file tells what happened in each step.
func (r *runner) records() bool { return r.golden != nil || !r.options.OmitSteps }

// start gives a world for one run. Where a search follows, a snapshot is loaded once for all runs.
func (r *runner) start(ctx context.Context, record bool) *sim.World {
	options := sim.Options{Watcher: r.criteria.Watcher(), Record: record, Stop: ctx.Done()}
	if r.options.Ties == TiesFirst {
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
func (r *runner) token(replay string) string {
	return strings.TrimPrefix(replay, replayPrefix(r.program.Scenario))
}

func (r *runner) picks(token string) (picks, diag.List) {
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

// run makes the canonical run, or the one to replay, and then searches the ties.
func (r *runner) run(ctx context.Context) Result {
	result := resultOf(r.program.Scenario)
	picks, errs := r.picks(r.options.Replay)
	if len(errs) > 0 {
		return refused(result, errs)
	}
	mostNodes := 0
	played := r.play(ctx, picks, func(w *sim.World, violations []policy.Violation) {
		mostNodes = max(mostNodes, w.State.NodeCount())
		if !r.options.OmitSteps {
			result.Steps = append(result.Steps, stepOf(r.stepName(w.Step), w))
		}
		if r.golden != nil {
			r.golden.add(r.stepName(w.Step), w, violations)
		}
		if r.afterStep != nil {
			r.afterStep(w)
		}
	})
	if len(played.errors) > 0 {
		return refused(result, played.errors)
	}
	result.Failures = append(result.Failures, played.failures...)
	result.Warnings = slices.Concat(result.Warnings, doubtsOf(r.references.Doubts), played.warnings)
	result.Notes = r.judge.Notes()
	for _, e := range r.references.Absent {
		result.Notes = append(result.Notes, fmt.Sprintf("skipped the optional expectation at %s: nothing matches %s", e.Pos, slices.Concat(e.Pods, e.Nodes)))
	}
	result.Ties.States = 1
	if len(played.failures) == 0 && r.options.Replay == "" {
		r.searchTies(ctx, &result)
		if mostNodes > everyNodeScored {
			result.Notes = append(result.Notes, fmt.Sprintf("every one of the %d nodes was scored; above %d, kube-scheduler by default scores only a sample, and may pick a node that is not the best", mostNodes, everyNodeScored))
		}
	}
	if errs := interrupted(ctx); errs != nil {
		return refused(result, errs)
	}
	if r.golden != nil && played.finished && r.options.Replay == "" {
		if errs := r.golden.settle(&result); errs != nil {
			return refused(result, errs)
		}
	}
	if len(result.Failures) > 0 {
		result.Status = Fail
	}
	return result
}

func (r *runner) stepName(step int) string { return r.program.Scenario.StepName(step) }

func (r *runner) stepPos(step int) diag.Pos {
	if step == 0 {
		return r.program.Scenario.Pos
	}
	return r.program.Scenario.Steps[step-1].Pos
}
