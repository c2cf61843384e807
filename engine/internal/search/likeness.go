package search

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// likeness is all that a scenario can tell from the names of nodes, pods and zones. Two that
// differ only in name, and of which it can tell the same, are alike.
type likeness struct {
	nodes, pods, zones nameReader
	// counters is set if it matters which names new pods get.
	counters bool
	picked   bool
	// replacements counts the steps that name a new node after an old one.
	replacements int
}

func newLikeness(p *sim.Program, options Options) *likeness {
	names := options.NamesMatter
	l := &likeness{counters: names, nodes: newNameReader(names), pods: newNameReader(names), zones: newNameReader(names || options.LabelsMatter)}
	sc := p.Scenario
	l.readExpectations(sc.Expect)
	for _, mutation := range sc.Mutations {
		l.readPods(mutation.Pods)
		l.readJSON(mutation.Patch)
	}
	for _, affinity := range p.Config.AddedAffinities() {
		mentionsIn(l, affinity)
	}
	declared := map[string]bool{}
	l.readItems(sc.Start, declared, false)
	nodesVary := slices.ContainsFunc(p.Items, func(item scenario.Item) bool { return item.Nodes != nil && item.Nodes.Autoscale != nil })
	for i := range sc.Steps {
		step := &sc.Steps[i]
		l.readExpectations(step.Expect)
		switch a := step.Action.(type) {
		case *scenario.Apply:
			l.readItems(a.Items, declared, true)
			// `like` takes the first by name of whichever nodes are left.
			l.nodes.all = l.nodes.all || nodesVary && slices.ContainsFunc(a.Items, func(item scenario.Item) bool { return item.Nodes != nil && len(item.Nodes.Like) > 0 })
		case *scenario.OnNodes:
			l.readNodes(a.Nodes)
			l.replacements += int(bit(a.Verb == scenario.Replace))
			nodesVary = nodesVary || a.Any != nil || a.Verb == scenario.Replace
		default:
			l.readAction(a)
		}
	}
	l.readWorkloads(p.Items)
	return l
}

func (l *likeness) readAction(action scenario.Action) {
	switch a := action.(type) {
	case *scenario.EditNodes:
		for _, edit := range a.Edits {
			l.readNodes(edit.Nodes)
			l.readHostname("", edit.SetLabels)
			l.zones.all = l.zones.all || slices.ContainsFunc(slices.AppendSeq(slices.Clone(edit.RemoveLabels), maps.Keys(edit.SetLabels)), copiedToPods)
		}
	case *scenario.Patch:
		for _, target := range a.Targets {
			l.readTarget(target.Target)
			l.zones.all = l.zones.all || target.Target.IsKind("Node")
			l.readJSON(target.Patch)
		}
	case *scenario.OnObjects:
		for _, target := range a.Targets {
			l.readTarget(target)
		}
	}
}

// copiedToPods reports whether binding copies a node's label to the pod.
func copiedToPods(key string) bool {
	return key == corev1.LabelTopologyZone || key == corev1.LabelTopologyRegion
}

func (l *likeness) readExpectations(all []scenario.Expectation) {
	for i := range all {
		e := &all[i]
		l.readPods(slices.Concat(e.Pods, e.Except))
		l.readNodes(slices.Concat(e.OnlyOn, e.NeverOn, e.Nodes))
		if e.Spread != nil {
			l.readNodes(e.Spread.Among)
		}
		for _, neighbours := range []*scenario.Neighbours{e.Near, e.ApartFrom} {
			if neighbours != nil {
				l.readPods(neighbours.Pods)
			}
		}
		if e.Because != nil && e.Blocked != nil {
			l.nodes.addText(*e.Because)
			l.pods.addText(*e.Because)
		}
	}
}

func (l *likeness) readTarget(term selector.Term) {
	if term.Kind != "" && (term.IsKind("Node") || term.IsKind("CSINode")) {
		l.nodes.add(term.Name)
	}
	l.readPods(selector.Selector{term})
}

func (l *likeness) readPods(sel selector.Selector) {
	for _, term := range sel {
		if term.Labels == nil && term.IsKind("Pod") {
			l.pods.add(term.Name)
		}
		l.zones.readLabel(term.Labels, corev1.LabelTopologyZone)
	}
}

func (l *likeness) readNodes(sel selector.Selector) {
	for _, term := range sel {
		if term.Labels == nil {
			l.nodes.add(term.Name)
			l.picked = l.picked || term.Name == selector.Picked
		}
		l.nodes.readLabel(term.Labels, corev1.LabelHostname)
		l.zones.readLabel(term.Labels, corev1.LabelTopologyZone)
	}
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
