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

// AllowsBounds reports whether Reads knows all that the expectations read.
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

// Reads is the most that an expectation of the step that has just settled can tell of a workload.
func (p *Plan) Reads(w *sim.World, v *choice.Varying) (most choice.Reading) {
	for _, e := range p.steps[w.Step] {
		about, ok := e.Check.(*pods)
		if !ok {
			continue
		}
		selected := maySelect(w, e.Pods, e.Namespace, v)
		for _, c := range about.checks {
			if slices.ContainsFunc(c.Selection().Pods, func(others scenario.PodSelector) bool { return maySelect(w, others.Selector, others.Namespace, v) }) {
				return choice.ReadsPlacement
			}
			if selected {
				most = max(most, c.reads(w, e, v))
			}
		}
	}
	return most
}

func (c keyedCheck) reads(w *sim.World, e *scenario.Expectation, v *choice.Varying) choice.Reading {
	reading, unless := choice.ReadsCounts, false
	switch c.key {
	case "running", "pending", "total", "preempted":
	case "evicted":
		if v.Evicts {
			reading, unless = choice.ReadsEvictions, !selectsAlike(w, e, v)
		}
	case "minRunning", "maxRunning":
		if least, ok := c.podCheck.(minRunning); !ok || !least.isAssured(w, e, v) {
			reading, unless = choice.ReadsOrder, !selectsAlike(w, e, v)
		}
	case "onlyOn", "neverOn":
		unless = c.podCheck.(*placement).mayStray(w, v)
	case "spread":
		unless = !c.podCheck.(*spread).isAssured(w, e, v)
	default:
		unless = true
	}
	if unless {
		return choice.ReadsPlacement
	}
	return reading
}

func maySelect(w *sim.World, sel selector.Selector, namespace string, v *choice.Varying) bool {
	s := w.Scope()
	return s.Workload(sel, namespace, v.Top) ||
		slices.ContainsFunc(v.Pods, func(p cluster.Pod) bool { return s.Pod(sel, namespace, p.Name, p.Template, p.Owner) })
}

func selects(w *sim.World, e *scenario.Expectation, p *cluster.Pod) bool {
	s := w.Scope()
	return s.Pod(e.Pods, e.Namespace, p.Name, p.Template, p.Owner) && !s.Pod(e.Except, e.Namespace, p.Name, p.Template, p.Owner)
}

// selectsAlike reports whether an expectation is about all of a workload's pods, or none.
func selectsAlike(w *sim.World, e *scenario.Expectation, v *choice.Varying) bool {
	return !slices.ContainsFunc(v.Pods, func(p cluster.Pod) bool { return selects(w, e, &p) != selects(w, e, &v.Pods[0]) })
}

// isAssured reports whether this workload alone keeps enough pods running.
func (c minRunning) isAssured(w *sim.World, e *scenario.Expectation, v *choice.Varying) bool {
	return v.Floor() >= c.bound && !slices.ContainsFunc(v.Pods, func(p cluster.Pod) bool { return !selects(w, e, &p) })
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

// isAssured reports whether it holds wherever the workload's new pods land.
func (s *spread) isAssured(w *sim.World, e *scenario.Expectation, v *choice.Varying) bool {
	return s.maxSkew == nil && (s.minDomains == nil || s.domainsKept(w, e, v) >= *s.minDomains) && (s.maxPerDomain == nil || s.isEnforced(w, e, v))
}

// domainsKept counts those in which one of its pods stays.
func (s *spread) domainsKept(w *sim.World, e *scenario.Expectation, v *choice.Varying) int {
	kept := map[string]bool{}
	for i := range v.Pods {
		if p := &v.Pods[i]; !p.Pending() && v.Stays(p) && selects(w, e, p) {
			if domain, labelled := s.over.Domain(w.State.Nodes[p.Node].Object); labelled {
				kept[domain] = true
			}
		}
	}
	return len(kept)
}

// isEnforced reports whether the workload's own anti-affinity enforces maxPerDomain.
func (s *spread) isEnforced(w *sim.World, e *scenario.Expectation, v *choice.Varying) bool {
	if *s.maxPerDomain == 0 || !v.Apart(s.over.Key()) {
		return false
	}
	if e.Check.(*pods).eachWorkload {
		return true
	}
	for _, p := range w.State.AllPods() {
		if w.State.Top(p.Owner) != v.Top && selects(w, e, p) {
			return false
		}
	}
	return true
}
