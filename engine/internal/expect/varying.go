package expect

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// boundedKeys are the checks of pods that read nothing but the pods which they select.
var boundedKeys = []string{"running", "pending", "total", "evicted", "preempted", "minRunning", "maxRunning", "onlyOn", "neverOn", "spread", "near", "apartFrom"}

// AllowsBounds reports whether Counts and Discerns know all that the expectations read.
func (p *Plan) AllowsBounds() bool {
	return !slices.ContainsFunc(slices.Concat(p.steps...), func(e *scenario.Expectation) bool {
		about, ok := e.Check.(*pods)
		if !ok {
			_, ok = e.Check.(nodeCount)
			return !ok
		}
		return slices.ContainsFunc(about.checks, func(c keyedCheck) bool { return !slices.Contains(boundedKeys, c.key) })
	})
}

// Counts reports whether an expectation of the step that has just settled is about a workload.
func (p *Plan) Counts(w *sim.World, v *choice.Varying) bool {
	return slices.ContainsFunc(p.steps[w.Step], func(e *scenario.Expectation) bool { return maySelect(w, e.Pods, e.Namespace, v) })
}

// Discerns reports whether one can tell two runs apart in which the workload has as many pods running.
func (p *Plan) Discerns(w *sim.World, v *choice.Varying) bool {
	return slices.ContainsFunc(p.steps[w.Step], func(e *scenario.Expectation) bool {
		about, ok := e.Check.(*pods)
		selected := ok && maySelect(w, e.Pods, e.Namespace, v)
		return ok && slices.ContainsFunc(about.checks, func(c keyedCheck) bool { return c.discerns(w, v, selected) })
	})
}

func (c keyedCheck) discerns(w *sim.World, v *choice.Varying, selected bool) bool {
	switch c.key {
	case "running", "pending", "total", "preempted":
		return false
	case "evicted":
		return selected && v.Evicted
	case "onlyOn", "neverOn":
		return selected && c.podCheck.(*placement).mayStray(w, v)
	default:
		return selected || slices.ContainsFunc(c.Selection().Pods, func(others scenario.PodSelector) bool {
			return maySelect(w, others.Selector, others.Namespace, v)
		})
	}
}

func maySelect(w *sim.World, sel selector.Selector, namespace string, v *choice.Varying) bool {
	s := w.Scope()
	return s.Workload(sel, namespace, v.Top) ||
		slices.ContainsFunc(v.Pods, func(p cluster.Pod) bool { return s.Pod(sel, namespace, p.Name, p.Template, p.Owner) })
}

// mayStray reports whether some run could have a pod on a node that does not suit.
func (p *placement) mayStray(w *sim.World, v *choice.Varying) bool {
	for i := range v.Pods {
		for id := range v.Nodes(&v.Pods[i]) {
			if w.Scope().Node(p.nodes, w.State.Nodes[id].NodeSpec) != p.inside {
				return true
			}
		}
	}
	return false
}
