package check

import (
	"context"
	"maps"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/policy"
	"github.com/schedtest/sched-test/engine/internal/runner"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// baseline is what was wrong before the change, at its worst over the runs that it was shown.
type baseline struct {
	script
	runner     *runner.Runner
	shortfalls map[workloadInPhase]shortfall
	violations map[violationKey]int
	// blocksDrain has the workloads that some drain could not evict.
	blocksDrain map[api.Key]bool
	// evaluateBorrowed, if set, gives what some rules report of a borrowed run. borrowedRules have been asked.
	evaluateBorrowed func(w *sim.World, rules []string) []policy.Violation
	borrowedRules    []string
	// rolledOut is the canonical run, before any stress.
	rolledOut *sim.World
}

type workloadInPhase struct {
	api.Key
	phase phase
}

func newBaseline(start *scenario.Scenario) *baseline {
	// The change may be the one that adds the pods.
	start.Timing = slices.Clone(start.Timing)
	for i := range start.Timing {
		start.Timing[i].Optional = true
	}
	return &baseline{
		script: newScript(start), shortfalls: map[workloadInPhase]shortfall{}, violations: map[violationKey]int{},
		blocksDrain: map[api.Key]bool{},
	}
}

// borrow stands in for run, with the state that the gate reached by applying the base. That excuses
// no more than run would, so it is enough for a pass, and the cluster is loaded only once.
func (b *baseline) borrow(w *sim.World) {
	b.rolledOut = w
	for id, workload := range topLevel(w.State) {
		if s := measure(w, id); s.updated.lack > 0 {
			b.shortfalls[workloadInPhase{workload.Key, rolledOut}] = s
		}
	}
}

// recordBorrowedRules asks a rule only once the change has a violation of it to excuse.
func (b *baseline) recordBorrowedRules(toExcuse []policy.Violation) {
	asked := len(b.borrowedRules)
	for _, v := range toExcuse {
		if !slices.Contains(b.borrowedRules, v.Rule) {
			b.borrowedRules = append(b.borrowedRules, v.Rule)
		}
	}
	if rules := b.borrowedRules[asked:]; b.evaluateBorrowed != nil && len(rules) > 0 {
		maps.Copy(b.violations, countEach(violationKeys(b.rolledOut.State, b.evaluateBorrowed(b.rolledOut, rules))))
	}
}

// run records the canonical run, and the loss of each domain. It reports whether something was
// worse than in any run before.
func (b *baseline) run(ctx context.Context, options runner.Options, scope policy.Options, harmless runner.HarmlessNodes) (worse bool, errs diag.List) {
	b.evaluateBorrowed = nil
	if b.runner, errs = runner.New(b.scenario, options, scope); len(errs) > 0 {
		return false, errs
	}
	b.runner.RulesApply, b.runner.Harmless = b.rulesApply, harmless
	reached := false
	errs = b.runner.ObserveCanonical(ctx, func(w *sim.World, reported []policy.Violation) {
		if worse = b.record(w, reported) || worse; b.phase(w) == rolledOut && w.Loop == nil {
			b.rolledOut, reached = w.Unwatched(), true
		}
	})
	if !reached {
		return false, errs
	}
	// An error under stress, such as a label that only the change brings, just leaves no excuse.
	if len(errs) == 0 && b.scenario.Steps[len(b.scenario.Steps)-1].PicksDomain() {
		worse = b.explore(ctx, true) || worse
	}
	return worse, nil
}

// explore records other runs, and reports whether one was worse than those before.
func (b *baseline) explore(ctx context.Context, onlyDomains bool) (worse bool) {
	b.runner.ObserveAll(ctx, onlyDomains, func(w *sim.World, reported []policy.Violation) {
		worse = b.record(w, reported) || worse
	})
	return worse
}

// record takes in a settled step of a run of the baseline's scenario, with what the rules report of it.
// It reports whether something was worse than in any run before.
func (b *baseline) record(w *sim.World, reported []policy.Violation) (worse bool) {
	if b.phase(w) == settingUp || w.Broken() {
		return false
	}
	for id, workload := range b.checked(w) {
		key := workloadInPhase{workload.Key, b.phase(w)}
		known := b.shortfalls[key]
		if now := measure(w, id); now.placed.worseThan(known.placed) || now.updated.worseThan(known.updated) {
			b.shortfalls[key], worse = known.orWorse(now), true
		}
	}
	for _, id := range drainBlockers(w) {
		key := w.State.Workloads[id].Key
		b.blocksDrain[key], worse = true, worse || !b.blocksDrain[key]
	}
	for key, count := range countEach(violationKeys(w.State, b.aboutThisStep(w, reported))) {
		if count > b.violations[key] {
			b.violations[key], worse = count, true
		}
	}
	return worse
}
