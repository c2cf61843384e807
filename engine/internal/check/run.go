package check

import (
	"context"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/policy"
	"github.com/schedtest/sched-test/engine/internal/runner"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

const resultName = "check"

var onlyUnderTest = policy.Options{OnlyUnderTest: true}

// Run tells whether a change rolls out and runs on its cluster, and whether the rules hold.
func Run(ctx context.Context, request Request, options runner.Options) runner.Result {
	result := runner.Result{Name: resultName}
	if crash := runner.Guard("", func() { result = runGates(ctx, request, options) }); crash != nil {
		return runner.WithErrors(result, crash)
	}
	return result
}

// runGates runs one gate for each topology to survive, so that a node and a zone are not lost together.
func runGates(ctx context.Context, request Request, options runner.Options) (all runner.Result) {
	c, errs := read(request)
	if len(errs) > 0 {
		return runner.WithErrors(runner.Result{Name: resultName}, errs)
	}
	losses := request.Survive
	if len(losses) == 0 {
		losses = []string{""}
	}
	for i, loss := range losses {
		g := c.gate(stress{atMax: request.AtMax, lose: loss})
		g.failOnWarn = request.FailOnWarn
		result := g.run(ctx, options)
		if i == 0 || result.Status == runner.Error {
			all = result
		} else {
			all.Status, all.Failures = result.Status, result.Failures
			all.Ties = runner.Ties{Exhaustive: all.Ties.Exhaustive && result.Ties.Exhaustive, States: all.Ties.States + result.Ties.States}
			all.Steps = append(all.Steps, result.Steps[max(len(result.Steps)-1, 0):]...)
		}
		if all.Status != runner.Pass {
			break
		}
	}
	return all
}

func (g *gate) run(ctx context.Context, options runner.Options) runner.Result {
	r, errs := runner.New(g.scenario, options, onlyUnderTest)
	if len(errs) == 0 && g.baseline != nil {
		errs = g.baseline.run(ctx, options)
	}
	if len(errs) > 0 {
		return runner.WithErrors(runner.ResultOf(g.scenario), errs)
	}
	r.Hooks = runner.Hooks{Criteria: g, RulesApply: g.rulesApply, FilterViolations: g.filterViolations, AfterStep: g.takeNotes}
	result := r.Run(ctx)
	// What breaks only under some tie-breaks is not new if some tie-break broke it before.
	needsTies := slices.ContainsFunc(result.Failures, func(f runner.Finding) bool { return f.Counterexample != nil })
	if needsTies && g.baseline != nil && g.baseline.explore(ctx, options.Ties == runner.TiesFirst) {
		result = r.Run(ctx)
	}
	result.Notes = slices.Concat(g.notes, result.Notes)
	return result
}

// run records the canonical run, and the loss of each domain.
func (b *baseline) run(ctx context.Context, options runner.Options) (errs diag.List) {
	if b.runner, errs = runner.New(b.scenario, options, onlyUnderTest); len(errs) > 0 {
		return errs
	}
	b.runner.RulesApply = b.rulesApply
	errs = b.runner.ObserveCanonical(ctx, func(w *sim.World, reported []policy.Violation) { b.record(w, reported) })
	if len(errs) == 0 && slices.Contains(b.phases, afterLoss) {
		b.explore(ctx, true)
	}
	return errs
}

// explore records other runs, and reports whether one was worse than those before.
func (b *baseline) explore(ctx context.Context, onlyDomains bool) (worse bool) {
	b.runner.ObserveAll(ctx, onlyDomains, func(w *sim.World, reported []policy.Violation) {
		worse = b.record(w, reported) || worse
	})
	return worse
}
