package steps

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/controller/restore"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/expansion"
	"github.com/schedtest/sched-test/engine/internal/sim/revision"
)

// compiler plans the steps of a scenario in their order.
type compiler struct {
	*sim.Program
	errs diag.List
	// lastNodes and poolForms have, by name, what has been written so far of each node and pool.
	lastNodes map[string]*corev1.Node
	poolForms map[string][]*scenario.NodeGroup
}

// preparer is an action that depends on the rest of its scenario. The entries of `clusters` share
// their actions, so prepare makes a new one.
type preparer interface{ prepare(c *compiler) action }

// Compile checks every object of a scenario as the API server would, and plans its steps.
func Compile(written *scenario.Scenario, plugins map[string]scheduler.Plugin, expanders ...expansion.Expander) (*sim.Program, diag.List) {
	sc := *written
	c := &compiler{Program: &sim.Program{Scenario: &sc}, lastNodes: map[string]*corev1.Node{}, poolForms: map[string][]*scenario.NodeGroup{}}
	c.Revisions = revision.NewHistory(c.admit)
	c.Expansions = expansion.NewCache(expanders, c.admit)
	c.Expansions.Snapshot = slices.ContainsFunc(sc.Start, func(item scenario.Item) bool { return item.Object != nil && restore.Shown(item.Object) })
	c.Config, c.errs = scheduler.NewConfig(sc.Kubernetes, sc.Scheduler, plugins)
	c.noteDroppedFromMutations()

	start := (&Apply{Items: sc.Start}).prepare(c)
	sc.Start, sc.Steps = start.Footprint().Items, slices.Clone(sc.Steps)
	c.Plan = append(c.Plan, start.tasks())
	for i := range sc.Steps {
		c.Plan = append(c.Plan, c.plan(&sc.Steps[i]))
	}
	c.AddsNodes = slices.ContainsFunc(c.Items, sim.AddsNodes)
	return c.Program, c.errs
}

func (c *compiler) plan(step *scenario.Step) []sim.Task {
	a, defined := step.Action.(action)
	if !defined {
		c.errs.Addf(step.Pos, "this step has no action")
		return nil
	}
	if p, ok := a.(preparer); ok {
		a = p.prepare(c)
	}
	step.Action = a
	if step.WaitUntilStable > 0 {
		return append(a.tasks(), sim.WaitUntilStable(step.WaitUntilStable))
	}
	return a.tasks()
}

// admit defaults and validates an object.
func (c *compiler) admit(o *api.Object) (*api.Object, diag.List) {
	prepared, dropped, errs := admission.PrepareFor(c.Scenario.Kubernetes, o, c.Scenario.Workloads)
	c.noteVersionWarnings(prepared, dropped)
	if len(errs) == 0 {
		errs = sim.ValidateAutoscaler(prepared)
	}
	return prepared, errs
}
