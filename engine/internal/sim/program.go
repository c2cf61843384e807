// Package sim plays a scenario: it runs the steps, and lets controllers and scheduler settle after each.
//
// A World is a state machine. One transition is one scheduling cycle, one controller sync or one
// part of a step, and between any two the world can be cloned and compared.
package sim

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
)

// Program is a scenario that is ready to play. It and its worlds belong to one goroutine.
type Program struct {
	// Scenario has its objects defaulted and validated.
	Scenario *scenario.Scenario
	Config   *scheduler.Config
	// Items lists what arrives, at the start and in any step.
	Items []scenario.Item

	// plan has the tasks of the start and of each step.
	plan [][]task
	// revised caches patched objects, so that every run of a search gets the same ones.
	revised map[revision]*api.Object
	// lastApplied leads from a patched object back to its manifest, or to nil if it came from `cluster`.
	lastApplied map[*api.Object]*api.Object
	// earlierNodes and earlierPools have what an update of a node or a pool comes after.
	earlierNodes map[*api.Object]*corev1.Node
	earlierPools map[*scenario.NodeGroup][]*scenario.NodeGroup
}

// task is a part of a step. It is called, with the cluster settled each time, until it is done.
type task func(w *World, ch choice.Chooser) (done bool)

// once is a task that is done after one call.
func once(act func(w *World, ch choice.Chooser)) task {
	return func(w *World, ch choice.Chooser) bool {
		act(w, ch)
		return true
	}
}

// Compile checks every object of a scenario as the API server would, and plans its steps.
func Compile(written *scenario.Scenario, plugins map[string]scheduler.Plugin) (*Program, diag.List) {
	sc := *written
	p := &Program{Scenario: &sc, revised: map[revision]*api.Object{}, lastApplied: map[*api.Object]*api.Object{}}
	var errs diag.List
	p.Config, errs = scheduler.NewConfig(sc.Scheduler, plugins)
	prepare := func(items []scenario.Item) []scenario.Item {
		prepared := make([]scenario.Item, 0, len(items))
		for _, item := range items {
			if item.Object != nil {
				o, faults := p.prepare(item.Object)
				if errs = append(errs, faults...); o == nil {
					continue
				}
				item.Object = o
			}
			prepared = append(prepared, item)
		}
		p.Items = append(p.Items, prepared...)
		return prepared
	}
	sc.Start, sc.Steps = prepare(sc.Start), slices.Clone(sc.Steps)
	p.plan = append(p.plan, planArrival(sc.Start, nil))
	for i := range sc.Steps {
		step := &sc.Steps[i]
		if apply, ok := step.Action.(*scenario.Apply); ok {
			prepared := *apply
			prepared.Items = prepare(apply.Items)
			step.Action = &prepared
		}
		if a, ok := step.Action.(*scenario.OnObjects); ok && a.Verb == scenario.Complete {
			step.Action = p.completingRuns(*a)
		}
		p.plan = append(p.plan, append(planStep(step), planLinger(step.Linger)...))
	}
	p.earlierNodes, p.earlierPools = earlierNodes(p.Items), earlierPools(p.Items)
	return p, errs
}

func (p *Program) prepare(o *api.Object) (*api.Object, diag.List) {
	prepared, errs := admission.Prepare(o, p.Scenario.Workloads)
	if len(errs) == 0 {
		errs = validateAutoscaler(prepared)
	}
	return prepared, errs
}

// completingRuns lets job/NAME stand for the runs of the CronJob of that name, if no Job has it.
func (p *Program) completingRuns(a scenario.OnObjects) *scenario.OnObjects {
	a.Targets = slices.Clone(a.Targets)
	for i, term := range a.Targets {
		declared := func(kind cluster.Kind) bool {
			return slices.ContainsFunc(p.Items, func(item scenario.Item) bool {
				return item.Object != nil && item.Object.Kind == string(kind) && item.Object.Name == string(term.Name)
			})
		}
		if term.Kind == string(cluster.Job) && declared(cluster.CronJob) && !declared(cluster.Job) {
			a.Targets[i].Kind = string(cluster.CronJob)
		}
	}
	return &a
}

func planStep(step *scenario.Step) []task {
	switch a := step.Action.(type) {
	case *scenario.Apply:
		return planArrival(a.Items, a.Prune)
	case *scenario.Patch:
		return each(a.Targets, func(w *World, target *scenario.PatchTarget) { w.patchAll(target, step.Namespace) })
	case *scenario.Scale:
		return each(a.Targets, func(w *World, target *scenario.ScaleTarget) { w.scaleAll(target, step.Namespace) })
	case *scenario.OnObjects:
		return []task{once(func(w *World, _ choice.Chooser) { w.actOnObjects(a, step.Namespace) })}
	case *scenario.OnNodes:
		return planOnNodes(a)
	case *scenario.EditNodes:
		return []task{once(func(w *World, _ choice.Chooser) { w.editNodes(a.Edits) })}
	case *scenario.Usage:
		return []task{once(func(w *World, _ choice.Chooser) { w.setUsage(a, step.Namespace) })}
	case *scenario.Wait:
		return []task{func(w *World, ch choice.Chooser) bool { return w.wait(a.Duration, ch) }}
	default:
		return []task{once(func(w *World, _ choice.Chooser) { w.Errors.Addf(step.Pos, "this step has no action") })}
	}
}

// each makes a task of every target, so that they take effect in the order written.
func each[T any](targets []T, act func(*World, *T)) []task {
	tasks := make([]task, len(targets))
	for i := range targets {
		tasks[i] = once(func(w *World, _ choice.Chooser) { act(w, &targets[i]) })
	}
	return tasks
}
