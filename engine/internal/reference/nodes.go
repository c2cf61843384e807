package reference

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/karpenter"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

func nodesOf(sc *scenario.Scenario) *inventory {
	v := newInventory("node or pool")
	addNodes(v, sc.Start)
	addNodePools(v, sc, sc.Start)
	for _, f := range sc.Footprints() {
		addNodes(v, f.Items)
		addNodePools(v, sc, f.Items)
		for _, edit := range f.LabelEdits {
			changes := labelsSet(edit.Set)
			for _, key := range edit.Remove {
				changes = append(changes, labelChange{key: key, removed: true})
			}
			v.mayChange(edit.Nodes, "", changes)
		}
		for _, p := range f.Patches {
			v.mayChange(selector.Selector{p.Target}, "", readPatch(p.JSON).own())
		}
		if f.ReplacesNodes {
			for _, x := range v.entries {
				x.mayMultiply()
			}
		}
	}
	return v
}

func addNodes(v *inventory, items []scenario.Item) {
	// Objects come first, since `like` may name one that is written after it.
	for _, item := range items {
		if item.Object == nil {
			continue
		}
		if node, ok := item.Object.Typed.(*corev1.Node); ok {
			v.add(&entry{kind: "Node", name: node.Name, pool: cluster.PoolOf(node), labels: node.Labels})
		}
	}
	for _, item := range items {
		if item.Nodes != nil {
			addGroup(v, item.Nodes)
		}
	}
}

// addNodePools adds an entry for the nodes that Karpenter may launch in each NodePool.
func addNodePools(v *inventory, sc *scenario.Scenario, items []scenario.Item) {
	for _, item := range items {
		possible := karpenter.PossibleLabels(item.Object, sc.InstanceTypes)
		if possible == nil {
			continue
		}
		x := v.add(&entry{kind: "Node", pool: item.Object.Name, makes: []family{{"Node", item.Object.Name + "-", number}}})
		for _, key := range slices.Sorted(maps.Keys(possible)) {
			if possible[key] == nil {
				x.later = append(x.later, labelChange{key: key, value: anyValue})
			}
			for _, value := range possible[key] {
				x.later = append(x.later, labelChange{key: key, value: value})
			}
		}
		for _, f := range sc.Footprints() {
			for _, p := range f.Patches {
				if p.Target.Names(item.Object.Kind, item.Object.Name) {
					x.later = append(x.later, labelsSet(karpenter.PatchedLabels(p.JSON, anyValue))...)
				}
			}
		}
	}
}

func addGroup(v *inventory, g *scenario.NodeGroup) {
	var like *corev1.Node
	var model entry
	for _, x := range v.entries {
		if slices.ContainsFunc(g.Like, func(t selector.Term) bool { return x.matches(t, "") }) && (like == nil || x.name < model.name) {
			model, like = *x, &corev1.Node{}
			like.Name, like.Labels = x.name, x.labels
		}
	}
	add := func(name string, index int) *entry {
		x := v.add(&entry{kind: "Node", name: name, labels: g.Node(name, index, like).Labels, later: model.later})
		if g.Count != nil || g.Autoscale != nil {
			x.pool = g.Name
		}
		return x
	}
	names := g.Names()
	for i, name := range names {
		add(name, i)
	}
	if len(names) > 0 && g.Autoscale == nil {
		return
	}
	// These stand for the nodes that the pool does not have yet, one for each zone.
	for i := range max(len(g.Zones), 1) {
		if x := add(g.Name, i); g.Autoscale != nil {
			x.mayMultiply()
		}
	}
}

// mayMultiply notes that the simulation may add nodes like this one, under names of its own making.
func (x *entry) mayMultiply() {
	if x.makes != nil {
		return
	}
	x.makes = []family{{"Node", x.name + sim.SuccessorSuffix, anything}}
	if x.pool != "" {
		x.makes = append(x.makes, family{"Node", x.pool + "-", number})
	}
	x.later = append(slices.Clip(x.later), labelChange{key: corev1.LabelHostname, value: anyValue})
}
