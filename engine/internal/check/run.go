package check

import (
	"context"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/policy"
	"github.com/schedtest/sched-test/engine/internal/runner"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

const resultName = "check"

func run(ctx context.Context, request Request, options runner.Options) runner.Result {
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
	run := func(ctx context.Context, c *change, under stress, options runner.Options) runner.Result {
		return c.runGate(ctx, under, options, request.FailOnWarn, strict)
	}
	for i, result := range c.results(ctx, list, options, run) {
		for _, f := range result.Failures {
			if f.Counterexample != nil && len(request.Survive) > 1 {
				f.Counterexample.Replay = list[i].survive + "@" + f.Counterexample.Replay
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

func (c *change) runGate(ctx context.Context, under stress, options runner.Options, failOnWarn, strict bool) (result runner.Result) {
	c.withSoundBase(ctx, under, func(g *gate) (baseErrs diag.List) {
		g.failOnWarn, g.strict = failOnWarn, strict
		if result, baseErrs = g.run(ctx, options); result.Status != runner.Error {
			result.Failures = runner.FirstOfEach(result.Failures)
			result.Notes, result.Impact, result.Vacuous = slices.Concat(g.notes, result.Notes), g.impact, !g.simulated
		}
		return baseErrs
	})
	return result
}

// run makes the runs of the baseline only as they are needed to excuse a failure.
func (g *gate) run(ctx context.Context, options runner.Options) (result runner.Result, baseErrs diag.List) {
	if !g.canBorrow {
		if _, baseErrs = g.runBaseline(ctx, options); len(baseErrs) > 0 {
			return result, baseErrs
		}
	}
	r, errs := g.compile(ctx, options)
	if result = runner.WithErrors(runner.ResultOf(g.scenario), errs); len(errs) == 0 {
		result = r.Run(ctx)
	}
	if g.canBorrow && (result.Status != runner.Pass || result.Races.Found) {
		var worse bool
		if worse, baseErrs = g.runBaseline(ctx, options); worse && len(baseErrs) == 0 && result.Status != runner.Error {
			result = r.Run(ctx)
		}
	}
	// What breaks only under some ties or races is not new if some broke it before.
	needsTies := result.Races.Found || slices.ContainsFunc(result.Failures, func(f runner.Finding) bool { return f.Counterexample != nil })
	if needsTies && len(baseErrs) == 0 && g.baseline != nil && g.baseline.explore(ctx, options.Ties == runner.TiesFirst) {
		result = r.Run(ctx)
	}
	return result, baseErrs
}

func (g *gate) scope() policy.Options {
	return policy.Options{OnlyUnderTest: true, WarningsDecide: g.failOnWarn, Edited: g.editedInCluster}
}

func (g *gate) compile(ctx context.Context, options runner.Options) (*runner.Runner, diag.List) {
	r, errs := runner.New(g.scenario, options, g.scope())
	if len(errs) > 0 {
		return nil, errs
	}
	r.Hooks = g.hooks()
	if g.canBorrow {
		g.baseline.evaluateBorrowed = func(w *sim.World, rules []string) []policy.Violation { return r.Violations(ctx, w, rules) }
	}
	return r, nil
}

// runBaseline reports whether the baseline now excuses more than it did.
func (g *gate) runBaseline(ctx context.Context, options runner.Options) (worse bool, errs diag.List) {
	if g.baseline == nil {
		return false, nil
	}
	worse, errs = g.baseline.run(ctx, options, g.scope(), g.harmlessLosses(&g.baseline.script))
	if g.change.lostBaseCluster {
		g.baseline = nil
	}
	return worse, errs
}
