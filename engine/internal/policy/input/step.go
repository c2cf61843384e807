// Package input is what rules see of a settled cluster: its objects, facts about them that need the
// simulator or an index, and what-if probes. It decides nothing, and builds only what a rule reads.
// docs/reference/rule-input.md describes every field.
package input

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/policy/memo"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Builder makes the input at each step of one scenario's runs, and holds what outlasts a step.
type Builder struct {
	program       *sim.Program
	onlyUnderTest bool
	terms         converter
	index         *nodeIndex
	declared      labelValues
	specFields    memo.Map[*api.Object, map[string]fieldTypes]
}

// NewBuilder takes whether rules are asked chiefly about the manifests under test, as in `check`.
func NewBuilder(program *sim.Program, onlyUnderTest bool) *Builder {
	b := &Builder{program: program, onlyUnderTest: onlyUnderTest}
	b.terms.nodes.Limit, b.terms.objects.Limit, b.terms.shapes.Limit, b.specFields.Limit = cachedValues, cachedValues, cachedValues, cachedValues
	b.terms.Limit = cachedValues
	return b
}

// Step is the input at one instant. The world must not change while it is in use.
type Step struct {
	*Builder
	world *sim.World
	st    *cluster.State

	// These are built on first use.
	parts     map[string]*ast.Term
	items     [kindCount][]Item
	pods      map[[2]string]*cluster.Pod
	coverage  *budgetCoverage
	scalers   *scalerIndex
	unmatched map[string]bool
}

// At is the input in a world whose step has settled.
func (b *Builder) At(w *sim.World) *Step { return &Step{Builder: b, world: w, st: w.State} }

// Name is the step's name, or "start".
func (s *Step) Name() string { return s.program.Scenario.StepName(s.world.Step) }

// clusterFacts is input.cluster.
type clusterFacts struct{ *Step }

func (*clusterFacts) facts() table { return clusterTable }

var clusterTable = table{
	"nodes":             define(func(c *clusterFacts) int { return c.st.NodeCount() }),
	"accelerator_nodes": define(func(c *clusterFacts) int { return c.nodes().withAccelerators }),
	"has_failed_node":   define(func(c *clusterFacts) bool { return c.nodes().anyFailed }),
	"autoscaled":        define((*clusterFacts).autoscaled),
	"has_unknown_pool":  define((*clusterFacts).hasUnknownPool),
}

func (c *clusterFacts) hasUnknownPool() bool {
	return slices.ContainsFunc(c.st.Objects(cluster.NodePools), func(o *api.Object) bool {
		return !c.world.Autoscalers.Simulates(o) && !o.HasStandIn()
	})
}

func (c *clusterFacts) autoscaled() bool {
	return c.program.AddsNodes || len(c.st.Objects(cluster.NodePools)) > 0
}

// runFacts is input.run.
type runFacts struct{ *Item }

func (*runFacts) facts() table { return runTable }

var runTable = table{
	"at_start":     define(func(r *runFacts) bool { return r.step.world.Step == 0 }),
	"at_end":       define(func(r *runFacts) bool { return r.step.world.Over() }),
	"reconfigured": define((*runFacts).reconfigured),
	"decisive":     define(func(r *runFacts) bool { return r.decisive }),
}

func (r *runFacts) reconfigured() bool {
	return r.step.world.Step > 0 && r.step.world.Footprint().Reconfigures
}
