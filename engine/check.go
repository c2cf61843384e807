package engine

import (
	"context"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/check"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/policy"
	"github.com/schedtest/sched-test/engine/internal/search"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

var underTest = policy.Options{OnlyUnderTest: true}

// Check tells whether a change rolls out and runs on its cluster, and whether the rules hold.
func Check(ctx context.Context, change Change, options Options) Result {
	result := Result{Name: "check"}
	if crash := guard("", func() { result = checkChange(ctx, change, options) }); crash != nil {
		return refused(result, crash)
	}
	return result
}

func (c Change) read() (*check.Change, diag.List) {
	return check.Read(check.Sources{
		Cluster: c.Cluster, Manifests: c.Manifests, Values: c.Values,
		BaseCluster: c.BaseCluster, Base: c.Base, BaseValues: c.BaseValues,
		Namespace: c.Namespace, Release: c.Release, Stdin: c.Stdin,
	})
}

// checkChange runs one trial for each topology to survive, so that a node and a zone are not lost together.
func checkChange(ctx context.Context, change Change, options Options) (all Result) {
	read, errs := change.read()
	if len(errs) > 0 {
		return refused(Result{Name: "check"}, errs)
	}
	losses := change.Survive
	if len(losses) == 0 {
		losses = []string{""}
	}
	for i, loss := range losses {
		trial := read.Trial(check.Stress{AtMax: change.AtMax, Lose: loss})
		trial.FailOnWarn = change.FailOnWarn
		result := runTrial(ctx, trial, options)
		if i == 0 || result.Status == Error {
			all = result
		} else {
			all.Status, all.Failures = result.Status, result.Failures
			all.Ties = Ties{Exhaustive: all.Ties.Exhaustive && result.Ties.Exhaustive, States: all.Ties.States + result.Ties.States}
			all.Steps = append(all.Steps, result.Steps[max(len(result.Steps)-1, 0):]...)
		}
		if all.Status != Pass {
			break
		}
	}
	return all
}

func runTrial(ctx context.Context, trial *check.Trial, options Options) Result {
	r, errs := newRunner(trial.Scenario, options, underTest)
	var base *baselineRun
	if len(errs) == 0 && trial.Baseline != nil {
		base, errs = playBaseline(ctx, trial.Baseline, options)
	}
	if len(errs) > 0 {
		return refused(resultOf(trial.Scenario), errs)
	}
	r.criteria, r.rulesApply, r.sift, r.afterStep = trial, trial.RulesApply, trial.Sift, trial.Observe
	result := r.run(ctx)
	// What breaks only under some tie-breaks is not new if some tie-break broke it before.
	unlucky := slices.ContainsFunc(result.Failures, func(f Finding) bool { return f.Counterexample != nil })
	if unlucky && base != nil && base.explore(ctx, options.Ties == TiesFirst) {
		result = r.run(ctx)
	}
	result.Notes = slices.Concat(trial.Notes(), result.Notes)
	return result
}

// baselineRun plays the side before the change, which is recorded and never judged.
type baselineRun struct {
	*runner
	baseline *check.Baseline
}

func playBaseline(ctx context.Context, baseline *check.Baseline, options Options) (*baselineRun, diag.List) {
	r, errs := newRunner(baseline.Scenario, options, underTest)
	if len(errs) > 0 {
		return nil, errs
	}
	r.rulesApply = baseline.RulesApply
	w := r.program.Start(sim.Options{Stop: ctx.Done()})
	for w.RunStep(choice.First{}) && len(w.Errors) == 0 {
		said, errs := r.consult(ctx, w, r.judge.Evaluate)
		if len(errs) > 0 {
			return nil, errs
		}
		baseline.Record(w, said)
	}
	b := &baselineRun{r, baseline}
	if len(w.Errors) == 0 && slices.ContainsFunc(baseline.Scenario.Steps, picksDomain) {
		b.explore(ctx, true)
	}
	return b, w.Errors
}

// explore records other runs, and reports whether one was worse than those before.
func (b *baselineRun) explore(ctx context.Context, onlyDomains bool) (worse bool) {
	search.Explore(ctx, b.program.Start(sim.Options{Stop: ctx.Done()}), func(w *sim.World) bool {
		// A rule that fails here excuses nothing, which errs on the safe side.
		said, _ := b.consult(ctx, w, b.judge.Decide)
		worse = b.baseline.Record(w, said) || worse
		return false
	}, b.searchOptions(onlyDomains))
	return worse
}
