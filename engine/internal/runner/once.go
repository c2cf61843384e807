package runner

import (
	"context"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/policy"
	"github.com/schedtest/sched-test/engine/internal/search"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// outcome is the full account of one run.
type outcome struct {
	failures, warnings, unchecked []Finding
	errors                        diag.List
	// finished is whether every step settled.
	finished bool
}

func (p *outcome) addWarning(warning Warning, fails bool) {
	if fails {
		p.failures = append(p.failures, warning.Finding)
	} else {
		p.warnings = append(p.warnings, warning.Finding)
	}
	if warning.Unchecked {
		p.unchecked = append(p.unchecked, warning.Finding)
	}
}

// runOnce makes one run and checks every step in full. With no observer, only a failure is of interest,
// and the run ends at the first step that has one.
func (r *Runner) runOnce(ctx context.Context, picks picks, observe Observer) outcome {
	var p outcome
	var blames []blame
	var violations []policy.Violation
	var domains []string
	warned := map[[2]string]bool{}
	// domainsAt tells, by a step's name, which domains were picked before the rules saw it.
	domainsAt := map[string]string{}
	// began has the length of the journal as each step began.
	var began []int
	chooser := picks()
	w := r.start(ctx, r.records())
	for !p.finished && (observe != nil || len(p.failures) == 0 && !slices.ContainsFunc(violations, denies)) {
		began = append(began, len(w.State.Journal))
		if observe != nil && r.timeline != nil {
			r.timeline.runStep(w, chooser)
		} else {
			w.RunStep(chooser)
		}
		if p.errors = w.Errors; len(p.errors) > 0 {
			return p
		}
		if w.Step > 0 && r.program.Scenario.Steps[w.Step-1].PicksDomain() {
			domains = append(domains, w.Domain)
		}
		step, when := r.stepName(w.Step), pickedClause(domains)
		if w.Loop != nil {
			p.failures = append(p.failures, r.findingOf(expect.Failure{Pos: w.Loop.Pos, Message: w.Loop.Message + when, Why: w.Loop.Why, Fix: w.Loop.Fix}, w.Step))
			break
		}
		reported, errs := r.evaluateRules(ctx, w, r.rules.Evaluate)
		if len(errs) > 0 {
			return outcome{errors: errs}
		}
		reports, unexpected := r.splitExpected(w, reported)
		violations = append(violations, unexpected...)
		if _, known := domainsAt[step]; !known {
			domainsAt[step] = when
		}
		for _, f := range r.Criteria.Failures(w, reports) {
			if f.Invalid {
				return outcome{errors: diag.List{diag.Errorf(f.Pos, "%s", f.Message)}}
			}
			if f.Idle {
				p.warnings = append(p.warnings, noEffect(r.findingOf(f, w.Step)))
				continue
			}
			if f.Misplaced != nil {
				blames = append(blames, newBlame(f.Misplaced, len(p.failures), w.State.Journal, began[f.Misplaced.Since]))
			}
			f.Message += when
			p.failures = append(p.failures, r.findingOf(f, w.Step))
		}
		for _, warning := range r.ownWarnings(w) {
			if key := [2]string{warning.File, warning.Message}; !warned[key] {
				warned[key], warning.Step = true, step
				p.addWarning(warning, r.fails(warning))
			}
		}
		if observe != nil {
			observe(w, reported)
		}
		p.finished = w.Step == len(r.program.Scenario.Steps)
	}
	if observe != nil && r.options.Replay != "" && !search.Followed(chooser, r.token(r.options.Replay)) {
		return outcome{errors: badQuery("--replay %s names a tie or an option that this run does not have; if the scenario has changed, run it with no --replay", r.options.Replay)}
	}
	r.assignBlame(ctx, picks, blames, p.failures, observe != nil)
	p.unchecked = append(p.unchecked, FirstOfEach(uncheckedAmong(violations))...)
	for _, v := range policy.Group(violations) {
		if f := violationFinding(v); v.Deny {
			f.Message += domainsAt[v.Step]
			p.failures = append(p.failures, f)
		} else {
			p.warnings = append(p.warnings, f)
		}
	}
	return p
}

// evaluateRules asks the rules about a settled step, if they have a say in it.
func (r *Runner) evaluateRules(ctx context.Context, w *sim.World, ask func(context.Context, *sim.World) ([]policy.Violation, diag.List)) ([]policy.Violation, diag.List) {
	if r.RulesApply != nil && !r.RulesApply(w.Step) {
		return nil, nil
	}
	return ask(ctx, w)
}

func denies(v policy.Violation) bool { return v.Deny }

// splitExpected gives all that the rules report, for `violation`, and the same less what is expected.
func (r *Runner) splitExpected(w *sim.World, reported []policy.Violation) (reports []expect.Report, unexpected []policy.Violation) {
	reported = slices.Clone(reported)
	if r.FilterViolations != nil {
		reported = r.FilterViolations(w, reported)
	}
	reports = slices.Grow(reports, len(reported))
	for i := range reported {
		v := &reported[i]
		v.Deny = v.Deny || r.FailOnWarn
		reports = append(reports, expect.Report{Rule: v.Rule, Message: v.Statement(), Owner: v.Owner(), Deny: v.Deny})
	}
	excused := r.Criteria.Excuse(w, reports)
	return reports, slices.DeleteFunc(reported, func(v policy.Violation) bool { return slices.Contains(excused, v.Rule) })
}

func pickedClause(domains []string) string {
	if len(domains) == 0 {
		return ""
	}
	return " (with " + strings.Join(domains, ", then ") + " picked)"
}

// Interrupted is the error of a context that has ended, or nil.
func Interrupted(ctx context.Context) diag.List {
	if err := ctx.Err(); err != nil {
		return diag.List{diag.Errorf(diag.Pos{}, "interrupted: %v", err)}
	}
	return nil
}
