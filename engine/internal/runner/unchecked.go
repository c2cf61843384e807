package runner

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/policy"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Warning is a finding that no Rego rule made.
type Warning struct {
	Finding
	// Unchecked means that it goes into Result.Unchecked too.
	Unchecked bool
}

// WarningAbout makes a warning about an object.
func WarningAbout(key api.Key, pos diag.Pos, rule, message, fix string) Warning {
	object := key.Title()
	return Warning{Finding: at(pos, Finding{Rule: rule, Object: object, Message: object + ": " + message, Fix: fix})}
}

// UncheckedWarning reports what was not simulated, as the rule of that name would.
func UncheckedWarning(u api.Unchecked) Warning {
	warning := WarningAbout(u.Key, u.Pos, policy.Unsimulated, u.Reason, u.Remedy)
	warning.Unchecked = true
	return warning
}

// ownWarnings lists the Warnings about a settled step, less those whose rule is off.
func (r *Runner) ownWarnings(w *sim.World) (warnings []Warning) {
	if w.Step == 0 {
		for _, u := range r.program.Scenario.Unchecked {
			warnings = append(warnings, UncheckedWarning(u))
		}
	}
	if r.Warnings != nil {
		warnings = append(warnings, r.Warnings(w)...)
	} else {
		warnings = append(warnings, UncheckedPods(w, func(id cluster.WorkloadID) bool { return !w.State.Workloads[id].Live })...)
		warnings = append(warnings, VersionWarnings(w, func(api.Key) bool { return true })...)
	}
	return slices.DeleteFunc(warnings, func(warning Warning) bool { return r.level(warning.Rule) == "off" })
}

// UncheckedPods has a warning for each of some workloads whose Pending pods might get a node in a real cluster.
func UncheckedPods(w *sim.World, among func(cluster.WorkloadID) bool) (warnings []Warning) {
	waits := make([]bool, len(w.State.Workloads))
	for _, p := range w.State.PendingPods() {
		waits[w.State.Top(p.Owner)] = true
	}
	for id, workload := range w.State.AllWorkloads() {
		if !waits[id] || !among(id) {
			continue
		}
		for pod, p := range w.State.PodsUnder(id) {
			if !p.Pending() {
				continue
			}
			if why := w.WhyUnchecked(pod); why != "" {
				warnings = append(warnings, UncheckedWarning(api.Unchecked{Key: workload.Key, Pos: workload.Pos, Reason: why}))
				break
			}
		}
	}
	return warnings
}

// level is the one that `rules` gives a rule, if any.
func (r *Runner) level(rule string) string {
	for _, entry := range slices.Backward(r.program.Scenario.Rules) {
		if entry.Rule == rule {
			return entry.Level
		}
	}
	return ""
}

func (r *Runner) fails(warning Warning) bool { return r.FailOnWarn || r.level(warning.Rule) == "deny" }

// warningsMayFail reports whether the search has to look at ownWarnings.
func (r *Runner) warningsMayFail() bool { return r.FailOnWarn || r.level(policy.Unsimulated) == "deny" }

// uncheckedAmong picks what was not simulated out of the rules' findings.
func uncheckedAmong(violations []policy.Violation) (unchecked []Finding) {
	for _, v := range violations {
		if v.Rule == policy.Unsimulated && !v.Live {
			f := violationFinding(v)
			f.Message = v.Statement()
			unchecked = append(unchecked, f)
		}
	}
	return unchecked
}

// FirstOfEach drops the findings that repeat an earlier one, as those of a later step do.
func FirstOfEach(findings []Finding) []Finding {
	seen := map[[3]string]bool{}
	return slices.DeleteFunc(findings, func(f Finding) bool {
		key := [3]string{f.Rule, f.File, f.Message}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}
