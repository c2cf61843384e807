package runner

import (
	"runtime/debug"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/policy"
)

// ResultOf is the result of a scenario that nothing has failed yet.
func ResultOf(sc *scenario.Scenario) Result {
	result := Result{File: sc.Pos.File, Name: sc.Name, Cluster: sc.Cluster, Status: Pass}
	if sc.Kubernetes != kubeversion.Default {
		result.Kubernetes = sc.Kubernetes.String()
	}
	return result
}

// WithErrors turns a result into an Error.
func WithErrors(result Result, errs diag.List) Result {
	result.Status, result.Failures, result.Ties = Error, InputErrors(errs), Ties{}
	return result
}

func at(pos diag.Pos, f Finding) Finding {
	f.File, f.Line, f.Column = pos.File, pos.Line, pos.Column
	return f
}

// mostSourceLines bounds the errors that quote their line, since each reads its file again.
const mostSourceLines = 50

// InputErrors lists each error once.
func InputErrors(errs diag.List) []Finding {
	var findings []Finding
	for _, e := range errs.Distinct() {
		f := at(e.Pos, Finding{Message: e.Message})
		if len(findings) < mostSourceLines && e.Pos.Line > 0 {
			f.Source = disk.SourceLine(e.Pos)
		}
		findings = append(findings, f)
	}
	return findings
}

// noEffect marks a warning about the scenario itself.
func noEffect(f Finding) Finding {
	f.Rule = "no-effect"
	return f
}

func noEffectWarnings(warnings diag.List) []Finding {
	var findings []Finding
	for _, d := range warnings {
		findings = append(findings, noEffect(at(d.Pos, Finding{Message: d.Message, Fix: "correct it, or leave it out"})))
	}
	return findings
}

func (r *Runner) findingOf(f expect.Failure, step int) Finding {
	if f.Pos.File == "" {
		f.Pos = r.program.Scenario.StepPos(step)
	}
	return at(f.Pos, Finding{Message: f.Message, Step: r.stepName(step), Object: f.Object, Why: f.Why, Fix: f.Fix})
}

func violationFinding(v policy.Violation) Finding {
	return at(v.Pos(), Finding{Rule: v.Rule, Message: v.Message, Step: v.Step, Object: v.Object, Why: v.Why, Fix: v.Fix})
}

const pleaseReport = "; this is a fault in sched-test, please report it"

// Guard turns a panic into an error about a file, so that it hides no other scenario's result.
func Guard(file string, work func()) (crash diag.List) {
	defer func() {
		if cause := recover(); cause != nil {
			crash.Addf(diag.Pos{File: file}, "internal error: %v%s\n%s", cause, pleaseReport, debug.Stack())
		}
	}()
	work()
	return nil
}
