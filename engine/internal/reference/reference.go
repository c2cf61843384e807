// Package reference checks, with no simulation, that whatever a scenario refers to is something that
// it declares or that a step could make. Without that, a typo would let an expectation pass.
package reference

import (
	"slices"
	"sync"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// Report is what Check found.
type Report struct {
	Errors diag.List
	// Warnings are what is written to no effect, and yet may be meant.
	Warnings diag.List
	// Absent holds the optional expectations whose subject is nowhere in the scenario.
	Absent []*scenario.Expectation
}

type checker struct {
	Report
	scenario *scenario.Scenario
	// Each inventory is drawn up when first needed, since large scenarios seldom need all three.
	nodes, pods, objects func() *inventory
	// metrics are the custom ones that HPAs read.
	metrics func() []string
	// picked is whether an `any` has come before.
	picked bool
}

// Check takes a scenario whose objects are admitted.
func Check(sc *scenario.Scenario) Report {
	c := &checker{scenario: sc}
	c.nodes = sync.OnceValue(func() *inventory { return nodesOf(sc) })
	c.pods = sync.OnceValue(func() *inventory { return podsOf(sc, c.nodes) })
	c.objects = sync.OnceValue(func() *inventory { return objectsOf(sc, c.nodes(), c.pods()) })
	c.metrics = sync.OnceValue(func() []string { return metricsOf(sc) })

	c.items(sc.Start)
	for _, m := range sc.Mutations {
		// A shared Cluster file describes webhooks for pods that only some scenarios have.
		if m.Pos.File == sc.Pos.File {
			c.selector(c.pods, m.Pods, m.Namespace)
		}
	}
	for _, t := range sc.Timing {
		if !t.Optional {
			c.timing(t)
		}
	}
	c.expectations(sc.Expect)
	for step, footprint := range sc.Footprints() {
		errors := len(c.Errors)
		c.action(footprint, step.Namespace)
		if c.expectations(step.Expect); len(c.Errors) == errors {
			c.namespace(step.Namespace, step.Pos)
		}
	}
	return c.Report
}

func (c *checker) timing(t scenario.Timing) {
	if !c.selector(c.pods, t.Selector, t.Namespace) || t.Run == nil {
		return
	}
	selectsJob := func(x *entry) bool {
		return x.completes && slices.ContainsFunc(t.Selector, func(term selector.Term) bool { return x.matches(term, t.Namespace) })
	}
	if !slices.ContainsFunc(c.pods().entries, selectsJob) {
		c.Warnings.Addf(t.Selector[0].Pos, "`run` is only for the pods of a Job, and %s has none", t.Selector)
	}
}

func (c *checker) items(items []scenario.Item) {
	for _, item := range items {
		if item.Nodes != nil {
			c.nodeSelector(item.Nodes.Like)
		}
	}
}

func (c *checker) action(f scenario.Footprint, namespace string) {
	c.items(f.Items)
	c.selection(f.Selection, namespace)
	c.topologies(f.Topologies)
	for _, s := range f.Scales {
		if s.Max && s.Target.Name == "*" && s.Target.Pos.File != "" && !c.objects().has(anyHPA, namespace) && !c.objects().has(anyScaledJob, namespace) {
			c.Warnings.Addf(s.Target.Pos, "there is no HPA, ScaledObject or ScaledJob, so `max` scales nothing")
		}
	}
	for _, m := range f.Metrics {
		c.unreadMetric(m)
	}
	c.picked = c.picked || f.Any != nil
}

// selection checks all but the topologies.
func (c *checker) selection(s scenario.Selection, namespace string) {
	c.selector(c.objects, s.Objects, namespace)
	c.selector(c.objects, s.Workloads, namespace)
	c.nodeSelector(s.Nodes)
	for _, pods := range s.Pods {
		c.selector(c.pods, pods.Selector, pods.Namespace)
	}
	c.Warnings = append(c.Warnings, s.Unused...)
}

func (c *checker) topologies(all []selector.Topology) {
	for _, t := range all {
		c.topology(t)
	}
}

func (c *checker) expectations(list []scenario.Expectation) {
	for i := range list {
		e := &list[i]
		errors, warnings := len(c.Errors), len(c.Warnings)
		present := c.subject(e)
		c.selector(c.pods, e.Except, e.Namespace)
		selection := e.Check.Selection()
		c.selection(selection, e.Namespace)
		c.exceptsAll(e)
		if e.Optional {
			c.Errors, c.Warnings = c.Errors[:errors], c.Warnings[:warnings]
			if !present {
				c.Absent = append(c.Absent, e)
				continue
			}
		}
		c.topologies(selection.Topologies)
	}
}

// subject checks what an expectation is about, and reports whether any of it could exist.
func (c *checker) subject(e *scenario.Expectation) bool {
	switch {
	case e.Pods != nil:
		return c.selector(c.pods, e.Pods, e.Namespace)
	case e.Nodes != nil:
		return c.nodeSelector(e.Nodes)
	default:
		return c.namespace(e.Namespace, e.Pos)
	}
}

var (
	anyHPA       = selector.Term{Kind: "HorizontalPodAutoscaler", Name: "*"}
	anyScaledJob = selector.Term{Kind: "ScaledJob", Name: "*"}
)

// namespace checks one that narrows no selector, where a typo would show nowhere else.
func (c *checker) namespace(name string, pos diag.Pos) bool {
	if name == "" || name == "default" || pos.File == "" {
		return true
	}
	var used []string
	for _, x := range c.objects().entries {
		if x.namespace == name || x.kind == "Namespace" && x.name == name {
			return true
		}
		used = append(used, x.namespace)
	}
	c.Errors.Addf(pos, "nothing is in the namespace %q%s", name, diag.Suggest(name, used))
	return false
}

func (c *checker) nodeSelector(sel selector.Selector) bool {
	found := false
	for _, t := range sel {
		picked := t.Name == selector.Picked
		switch {
		case picked && c.picked:
			found = true
		case picked && !c.nodes().has(t, ""):
			c.Errors.Addf(t.Pos, "no nodes are picked yet: %q means those of an earlier step with {any: …}", t.Text)
		default:
			found = c.term(c.nodes(), t, "") || found
		}
	}
	return found
}

// selector checks every term, since a typo in one would hide behind the others. It reports whether any matches.
func (c *checker) selector(among func() *inventory, sel selector.Selector, namespace string) bool {
	found := false
	for _, t := range sel {
		found = c.term(among(), t, namespace) || found
	}
	return found
}

func (c *checker) term(among *inventory, t selector.Term, namespace string) bool {
	if !among.has(t, namespace) {
		c.Errors.Addf(t.Pos, "%s", among.whyNot(t, namespace))
		return false
	}
	if t.Labels != nil {
		c.labelTypos(among, t)
	}
	return true
}

func (c *checker) topology(t selector.Topology) {
	if t.PerNode() {
		return
	}
	known := c.nodes().vocabulary()
	if _, found := known[t.Key()]; found {
		return
	}
	hint := diag.Suggest(t.Text, append(known.keys(), "node", "zone", "region"))
	if t.Text == "zone" {
		hint = "; give the nodes a zone or zones"
	}
	c.Errors.Addf(t.Pos, "no node has the label %q%s", t.Key(), hint)
}
