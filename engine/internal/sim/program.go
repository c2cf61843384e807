// Package sim plays a scenario: it runs the tasks of each step, and lets controllers and scheduler
// settle after each. Package steps makes the tasks.
//
// A World is a state machine. One transition is one scheduling cycle, one controller sync or one
// part of a step, and between any two the world can be cloned and compared.
package sim

import (
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
	"github.com/schedtest/sched-test/engine/internal/sim/expansion"
	"github.com/schedtest/sched-test/engine/internal/sim/revision"
)

// Program is a scenario that is ready to play. It and its worlds belong to one goroutine.
type Program struct {
	// Scenario has its objects defaulted and validated.
	Scenario *scenario.Scenario
	Config   *scheduler.Config
	// Items lists what arrives, at the start and in any step.
	Items []scenario.Item
	// VersionWarnings grows as patches run.
	VersionWarnings []VersionWarning
	// Plan has the tasks of the start and of each step.
	Plan       [][]Task
	Revisions  *revision.History
	Expansions *expansion.Cache
	// AddsNodes means that some pool or NodePool lets an autoscaler add nodes.
	AddsNodes bool
}

// The rules of a VersionWarning.
const (
	RuleDroppedField = "dropped-field"
	RuleDisabledAPI  = "disabled-api"
)

// VersionWarning is about a part of some object that the version of Kubernetes does not take by default.
type VersionWarning struct {
	Rule string
	api.Key
	diag.Error
}

// Task is a part of a step. It is called, with the cluster settled each time, until it is done.
// All runs share it, so it keeps its progress in World.Stage.
type Task func(w *World, ch choice.Chooser) (done bool)

// Footprint is that of the current step's action. The start has none.
func (w *World) Footprint() scenario.Footprint {
	if w.Step <= 0 {
		return scenario.Footprint{}
	}
	return w.Program.Scenario.Steps[w.Step-1].Action.Footprint()
}
