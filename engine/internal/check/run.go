package check

import (
	"context"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/policy"
	"github.com/schedtest/sched-test/engine/internal/runner"
)

const resultName = "check"

// Run tells whether a change rolls out and runs on its cluster, and whether the rules hold.
func Run(ctx context.Context, request Request, options runner.Options) runner.Result {
	result := runner.Result{Name: resultName}
	c, problems := withChange(ctx, request, options, func(c *change) diag.List {
		if request.FewestNodes != "" {
			result = c.fewestNodes(ctx, request, options)
		} else {
			result = c.runGates(ctx, request, options, false)
		}
		return nil
	})
	if len(problems) > 0 {
		return runner.Result{Name: resultName, Status: runner.Error, Failures: problems}
	}
	result.Notes = slices.Concat(c.notes, c.baseNotes(), result.Notes)
	for i, note := range result.Notes {
		result.Notes[i] = c.hide(note, request.BaseRef+":")
	}
	for _, findings := range [][]runner.Finding{result.Failures, result.Warnings, result.Unchecked} {
		c.hideTree(request.BaseRef, findings)
	}
	return result
}

// withChange reads a change and does some work on it. The findings are errors.
func withChange(ctx context.Context, request Request, options runner.Options, work func(*change) diag.List) (*change, []runner.Finding) {
	c := &change{}
	defer func() { c.close() }()
	_, errs := stresses(request)
	crash := runner.Guard("", func() {
		if len(errs) == 0 {
			c, errs = read(ctx, request, options)
		}
		if len(errs) == 0 {
			errs = work(c)
		}
	})
	problems := runner.InputErrors(slices.Concat(errs, crash, runner.Interrupted(ctx)))
	c.hideTree(request.BaseRef, problems)
	return c, problems
}

// runGates runs the gate of each stress, up to the first that does not pass.
func (c *change) runGates(ctx context.Context, request Request, options runner.Options, strict bool) (all runner.Result) {
	list, options := replayed(request, options)
	for i, under := range list {
		result := c.runGate(ctx, under, options, request.FailOnWarn, strict)
		for _, f := range result.Failures {
			if f.Counterexample != nil && len(request.Survive) > 1 {
				f.Counterexample.Replay = under.survive + "@" + f.Counterexample.Replay
			}
		}
		if i == 0 || result.Status == runner.Error {
			all = result
		} else {
			all = combine(all, result)
		}
		if all.Status != runner.Pass {
			break
		}
	}
	return all
}

// replayed lists the stresses to run: all, or the one that a counterexample was found under.
func replayed(request Request, options runner.Options) ([]stress, runner.Options) {
	all, _ := stresses(request)
	for _, under := range all {
		if token, found := strings.CutPrefix(options.Replay, under.survive+"@"); found {
			options.Replay = token
			return []stress{under}, options
		}
	}
	return all, options
}

// combine adds the result of one more stress to a pass. Both had the same rollout.
func combine(all, next runner.Result) runner.Result {
	all.Status, all.Failures = next.Status, next.Failures
	all.Warnings = runner.FirstOfEach(slices.Concat(all.Warnings, next.Warnings))
	all.Unchecked = runner.FirstOfEach(slices.Concat(all.Unchecked, next.Unchecked))
	all.Ties = runner.Ties{Exhaustive: all.Ties.Exhaustive && next.Ties.Exhaustive, States: all.Ties.States + next.Ties.States, Runs: all.Ties.Runs + next.Ties.Runs}
	all.Races = runner.Races{
		Level: all.Races.Level, Exhaustive: all.Races.Exhaustive && next.Races.Exhaustive, Found: all.Races.Found || next.Races.Found,
		States: all.Races.States + next.Races.States, Runs: all.Races.Runs + next.Races.Runs,
	}
	all.Steps = append(all.Steps, next.Steps[max(len(next.Steps)-1, 0):]...)
	return all
}

func (c *change) runGate(ctx context.Context, under stress, options runner.Options, failOnWarn, strict bool) runner.Result {
	g, r, errs := c.prepare(ctx, under, options, failOnWarn)
	if len(errs) > 0 {
		return runner.WithErrors(runner.ResultOf(g.scenario), errs)
	}
	g.strict = strict
	result := r.Run(ctx)
	// What breaks only under some ties or races is not new if some broke it before.
	needsTies := result.Races.Found || slices.ContainsFunc(result.Failures, func(f runner.Finding) bool { return f.Counterexample != nil })
	if needsTies && g.baseline != nil && g.baseline.explore(ctx, options.Ties == runner.TiesFirst) {
		result = r.Run(ctx)
	}
	if result.Status != runner.Error {
		result.Failures = runner.FirstOfEach(result.Failures)
		result.Notes, result.Impact, result.Vacuous = slices.Concat(g.notes, result.Notes), g.impact, !g.simulated
	}
	return result
}

// prepare compiles a gate and runs its baseline, with as much of the base as is sound.
func (c *change) prepare(ctx context.Context, under stress, options runner.Options, failOnWarn bool) (*gate, *runner.Runner, diag.List) {
	scope := policy.Options{OnlyUnderTest: true, WarningsDecide: failOnWarn}
	for {
		g := c.gate(under)
		if g.baseline != nil {
			if errs := g.baseline.run(ctx, options, scope); len(errs) > 0 && ctx.Err() == nil {
				c.shrinkBase(errs)
				continue
			}
		}
		r, errs := runner.New(g.scenario, options, scope)
		if len(errs) == 0 {
			r.Hooks = g.hooks(failOnWarn)
		}
		return g, r, errs
	}
}
