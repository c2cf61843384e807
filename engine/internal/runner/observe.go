package runner

import (
	"context"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/policy"
	"github.com/schedtest/sched-test/engine/internal/search"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Observer sees each settled step, with all that the rules report of it.
type Observer func(*sim.World, []policy.Violation)

// Settle makes the canonical run with no checks, and gives its last state.
func (r *Runner) Settle(ctx context.Context) *sim.World {
	w := r.program.Start(sim.Options{Stop: ctx.Done()})
	for !w.Over() {
		w.RunStep(choice.First{})
	}
	return w
}

// ObserveCanonical shows the canonical run. Nothing fails it but an error, or a cluster that never settles.
func (r *Runner) ObserveCanonical(ctx context.Context, observe Observer) diag.List {
	w := r.start(ctx, false)
	for w.RunStep(choice.First{}) && len(w.Errors) == 0 {
		reported, errs := r.evaluateRules(ctx, w, r.rules.Evaluate)
		if len(errs) > 0 {
			return errs
		}
		observe(w, reported)
	}
	if w.Loop != nil {
		w.Errors.Addf(w.Loop.Pos, "%s", w.Loop.Message)
	}
	return w.Errors
}

// ObserveAll shows the runs that the search reaches. With onlyDomains they differ only in the
// domains that steps pick. A rule that cannot be evaluated reports nothing.
func (r *Runner) ObserveAll(ctx context.Context, onlyDomains bool, observe Observer) {
	show := func(w *sim.World) bool {
		reported, _ := r.evaluateRules(ctx, w, r.rules.Decide)
		observe(w, reported)
		return false
	}
	search.Explore(ctx, r.start(ctx, false), show, r.searchOptions(onlyDomains))
	if !onlyDomains && r.raceLevel() != RacesOff {
		search.Explore(ctx, r.start(ctx, false), show, r.raceOptions())
	}
}

// Violations is what some rules report of a settled step of some run, whether or not they have a say
// in it. A rule that cannot be evaluated reports nothing.
func (r *Runner) Violations(ctx context.Context, w *sim.World, rules []string) []policy.Violation {
	reported, _ := r.rules.EvaluateNamed(ctx, w, rules)
	return reported
}
