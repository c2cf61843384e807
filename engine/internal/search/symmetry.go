package search

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// symmetry is all that a scenario can tell from the names of nodes, pods and zones. Two that
// differ only in name, and of which it can tell the same, are alike.
type symmetry struct {
	nodes, pods, zones nameReader
	// counters is set if it matters which names new pods get.
	counters bool
	picked   bool
	// boundLabels is set if a selector of pods reads the zone or the region that binding gives them.
	boundLabels bool
	// replacements counts the steps that name a new node after an old one.
	replacements int
	// readReplicas has the first of each set of a snapshot's alike pods that has been read.
	readReplicas map[*api.Object]bool
}

func newSymmetry(p *sim.Program, options Options) *symmetry {
	names := options.NamesMatter
	s := &symmetry{counters: names, nodes: newNameReader(names), pods: newNameReader(names), zones: newNameReader(names || options.LabelsMatter)}
	s.readReplicas = map[*api.Object]bool{}
	sc := p.Scenario
	s.readExpectations(sc.Expect)
	for _, timing := range sc.Timing {
		s.readPods(timing.Selector)
	}
	for _, mutation := range sc.Mutations {
		s.readPods(mutation.Pods)
		s.readJSON(mutation.Patch)
	}
	for _, affinity := range p.Config.AddedAffinities() {
		mentionsIn(s, affinity)
	}
	declared := map[string]bool{}
	s.readItems(sc.Start, declared, false)
	nodesVary := p.AddsNodes
	// Autoscalers know zones by name.
	s.zones.all = s.zones.all || p.AddsNodes
	for step, f := range sc.Footprints() {
		s.readExpectations(step.Expect)
		s.readSelection(f.Selection)
		s.readItems(f.Items, declared, true)
		s.readEdits(f)
		// `like` takes the first by name of whichever nodes are left.
		s.nodes.all = s.nodes.all || nodesVary && slices.ContainsFunc(f.Items, func(item scenario.Item) bool { return item.Nodes != nil && len(item.Nodes.Like) > 0 })
		s.replacements += int(bit(f.ReplacesNodes))
		nodesVary = nodesVary || f.Any != nil || f.ReplacesNodes
	}
	s.readWorkloads(p.Items)
	return s
}

// readSelection leaves out Workloads and Topologies: no two workloads are alike, and a topology names no domain.
func (s *symmetry) readSelection(selection scenario.Selection) {
	s.readNodes(selection.Nodes)
	for _, pods := range selection.Pods {
		s.readPods(pods.Selector)
	}
	for _, term := range selection.Objects {
		s.readTarget(term)
	}
	for _, text := range selection.Texts {
		s.nodes.addText(text)
		s.pods.addText(text)
	}
}

func (s *symmetry) readEdits(f scenario.Footprint) {
	for _, edit := range f.LabelEdits {
		s.readHostname("", edit.Set)
		s.zones.all = s.zones.all || slices.ContainsFunc(slices.AppendSeq(slices.Clone(edit.Remove), maps.Keys(edit.Set)), copiedToPods)
	}
	for _, patch := range f.Patches {
		s.zones.all = s.zones.all || patch.Target.IsKind("Node")
		s.readJSON(patch.JSON)
	}
}

// copiedToPods reports whether binding copies a node's label to the pod.
func copiedToPods(key string) bool {
	return key == corev1.LabelTopologyZone || key == corev1.LabelTopologyRegion
}

func (s *symmetry) readExpectations(all []scenario.Expectation) {
	for i := range all {
		e := &all[i]
		s.readPods(slices.Concat(e.Pods, e.Except))
		s.readNodes(e.Nodes)
		s.readSelection(e.Check.Selection())
	}
}

func (s *symmetry) readTarget(term selector.Term) {
	if term.Kind != "" && (term.IsKind("Node") || term.IsKind("CSINode")) {
		s.nodes.add(term.Name)
	}
	s.readPods(selector.Selector{term})
}

func (s *symmetry) readPods(sel selector.Selector) {
	for _, term := range sel {
		if term.Labels == nil && term.IsKind("Pod") {
			s.pods.add(term.Name)
		}
		s.zones.readLabel(term.Labels, corev1.LabelTopologyZone)
		s.boundLabels = s.boundLabels || term.Labels != nil && cluster.ReadsBoundLabels(term.Labels)
	}
}

func (s *symmetry) readNodes(sel selector.Selector) {
	for _, term := range sel {
		if term.Labels == nil {
			s.nodes.add(term.Name)
			s.picked = s.picked || term.Name == selector.Picked
		}
		s.nodes.readLabel(term.Labels, corev1.LabelHostname)
		s.zones.readLabel(term.Labels, corev1.LabelTopologyZone)
	}
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
