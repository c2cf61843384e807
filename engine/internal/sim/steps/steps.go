// Package steps defines what the steps of a scenario can do: how each action is written, what it
// selects, and how it changes a world.
package steps

import (
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Each action is defined in the file of its name. To add one, write that file, add a line here, and
// add its key to #Step in schema/scenario.cue.
var definitions = map[string]definition{
	"apply":    {readApply, summary},
	"pods":     {readPods, summary},
	"nodes":    {readNodes, summary},
	"patch":    {readPatch, patchSummary},
	"delete":   {readDelete, summary},
	"scale":    {readScale, scaleSummary},
	"restart":  {readRestart, summary},
	"trigger":  {readTrigger, summary},
	"complete": {readComplete, summary},
	"label":    {readLabel, mapSummary},
	"taint":    {readTaint, mapSummary},
	"cordon":   {readCordon, summary},
	"uncordon": {readUncordon, summary},
	"drain":    {readDrain, summary},
	"replace":  {readReplace, summary},
	"remove":   {readRemove, summary},
	"fail":     {readFail, summary},
	"recover":  {readRecover, summary},
	"usage":    {readUsage, mapSummary},
	"wait":     {readWait, summary},
}

type definition struct {
	read func(r scenario.Reader, n *document.Node, namespace string) action
	// summarize names a step that has no name.
	summarize func(n *document.Node) string
}

// action is what a step does.
type action interface {
	scenario.Action
	tasks() []sim.Task
}

// Read is the Action of a scenario.Grammar.
func Read(r scenario.Reader, field *document.Node, namespace string) (scenario.Action, string) {
	d, defined := definitions[field.Key]
	if !defined {
		r.Errorf(field.KeyPos(), "there is no action %q", field.Key)
		return nil, ""
	}
	r.NeedItems(field)
	return d.read(r, field, namespace), d.summarize(field)
}

// once is a task that is done after one call.
func once(act func(w *sim.World)) sim.Task {
	return func(w *sim.World, _ choice.Chooser) bool {
		act(w)
		return true
	}
}

// each makes a task of every target, so that they take effect in the order written.
func each[T any](targets []T, act func(*sim.World, T)) []sim.Task {
	tasks := make([]sim.Task, len(targets))
	for i, target := range targets {
		tasks[i] = once(func(w *sim.World) { act(w, target) })
	}
	return tasks
}
