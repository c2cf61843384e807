package check

import (
	"slices"
	"sync"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/check/delivery"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/runner"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
)

// gate is one scenario of a check, and what it must meet.
type gate struct {
	script
	change *change
	// baseline is the same gate before the change, or nil.
	baseline *baseline
	// canBorrow means that the step that applies the base reaches the baseline's canonical state.
	canBorrow  bool
	failOnWarn bool
	// strict makes every workload of the cluster count, and excuses none.
	strict bool

	// underTest has the objects of the manifests, and edited those that the change adds or edits.
	underTest, edited map[api.Key]*api.Object
	// editedInCluster is the same for the cluster's own files.
	editedInCluster map[api.Key]*api.Object
	// inputWarnings are those that need no run.
	inputWarnings []runner.Warning

	// inputFailures are the failures that need no run.
	inputFailures []expect.Failure
	// The rest is what the canonical run has shown so far.
	beforeChange  *sim.World
	unfit         map[api.Key]*unfitTemplate
	refusals      *[]expect.Failure
	irreplaceable *[]runner.Warning
	notes         []string
	simulated     bool
	impact        *runner.Impact
}

// gate plans the change under some stress.
func (c *change) gate(under stress) *gate {
	objects := objectsOf(c.after.manifests)
	g := &gate{script: newScript(c.after.start(c.pos)), change: c, underTest: byKey(objects)}
	var previous []*api.Object
	if c.before != nil {
		g.baseline = newBaseline(c.before.start(c.pos))
		g.baseline.addWaves(c.before.waves(nil, true))
		g.baseline.addStress(under)
		previous = objectsOf(c.before.manifests)
	}
	g.edited, g.editedInCluster = edited(previous, objects), c.editedInCluster()
	g.scenario.Unchecked = slices.DeleteFunc(slices.Clone(c.after.manifests.Unchecked), func(u api.Unchecked) bool {
		return c.before != nil && !c.changesCluster() && slices.ContainsFunc(c.before.manifests.Unchecked, func(was api.Unchecked) bool { return was.Key == u.Key && was.Digest == u.Digest })
	})

	waves := c.after.waves(c.base(), !c.hasBase || c.changesCluster())
	if c.hasBase {
		baseWaves := c.before.waves(nil, true)
		g.canBorrow = len(baseWaves) == 1 && !c.changesCluster() && !c.lostBaseCluster
		installed, completed := delivery.Delivered(baseWaves)
		g.add(purpose{phase: settingUp}, "apply the base", &steps.Apply{Items: itemsOf(installed)})
		if len(completed) > 0 {
			g.add(purpose{phase: settingUp}, "finish the base's Jobs", &steps.Apply{Finish: completed})
		}
	}
	if c.before == nil && awaitsNodes(c.after.cluster.Start) {
		g.add(purpose{phase: settingUp}, "let the cluster's pods get nodes", &steps.Apply{})
	}
	g.addWaves(waves)
	g.addStress(under)
	g.inputFailures = c.missingDependencies(waves)
	g.inputWarnings = slices.Concat(c.baseWarnings(), c.duplicates(), g.unknownHooks())
	return g
}

// waves plans how the side's manifests replace a base.
func (s side) waves(base []*api.Object, allHooks bool) []delivery.Wave {
	live := sync.OnceValue(s.inCluster)
	inCluster := func(key api.Key) bool { return live()[key] != nil }
	return delivery.Change{Objects: objectsOf(s.manifests), Base: base, InCluster: inCluster, AllHooks: allHooks}.Waves()
}

func (g *gate) hooks() runner.Hooks {
	return runner.Hooks{
		Criteria: g, RulesApply: g.rulesApply, FilterViolations: g.filterViolations, Warnings: g.warnings,
		FailOnWarn: g.failOnWarn, AfterStep: g.observe, Harmless: g.harmlessLosses(&g.script),
	}
}

// observe sees each settled step of the canonical run.
func (g *gate) observe(w *sim.World) {
	switch phase := g.phase(w); {
	case w.Step == g.firstWave-1:
		if g.beforeChange = w.Unwatched(); g.canBorrow && g.baseline.runner == nil {
			g.baseline.borrow(g.beforeChange)
		}
		g.change.unresized.or(g.beforeChange)
	case phase != settingUp:
		g.simulated = g.simulated || g.simulates(w)
		g.takeNotes(w)
	}
	if g.phase(w) == rolledOut {
		before, after, notes := scaledDown(g.change.unresized.or(g.previous()), w, g.change.changesCluster())
		g.impact, g.notes = impactOf(before, after), append(g.notes, notes...)
	}
}

// previous is the cluster as it was without the change.
func (g *gate) previous() *sim.World {
	if g.baseline != nil {
		return g.baseline.rolledOut
	}
	return g.beforeChange
}

// simulates reports whether a step had some workload to check.
func (g *gate) simulates(w *sim.World) bool {
	for id := range topLevel(w.State) {
		if g.owns(w.State, id) || g.change.changesCluster() || g.phase(w) > rolledOut {
			return true
		}
	}
	return watcherOf(w).podsChanged
}
