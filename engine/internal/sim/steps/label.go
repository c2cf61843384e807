package steps

import (
	"maps"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// label is kubectl label on nodes, in the order written.
type label []scenario.LabelEdit

func readLabel(r scenario.Reader, n *document.Node, _ string) action {
	var edits label
	for _, field := range n.Items {
		edit := scenario.LabelEdit{Nodes: selector.Selector{r.KeyTerm(field)}, Set: map[string]string{}}
		r.NeedItems(field)
		for _, change := range field.Each() {
			key, value, remove, err := selector.ParseLabel(change.Text)
			if r.Check(change.Pos(), err); remove {
				edit.Remove = append(edit.Remove, key)
			} else {
				edit.Set[key] = value
			}
		}
		edits = append(edits, edit)
	}
	return edits
}

func (edits label) Footprint() scenario.Footprint {
	f := scenario.Footprint{LabelEdits: edits, Reconfigures: true}
	for _, edit := range edits {
		f.Nodes = append(f.Nodes, edit.Nodes...)
	}
	return f
}

func (edits label) tasks() []sim.Task { return []sim.Task{once(edits.run)} }

func (edits label) run(w *sim.World) {
	for _, edit := range edits {
		var removals []string
		for _, key := range edit.Remove {
			removals = append(removals, "label "+key)
		}
		editNodes(w, edit.Nodes, removals, func(node *corev1.Node, missing map[string]bool) {
			if node.Labels == nil {
				node.Labels = map[string]string{}
			}
			for _, key := range edit.Remove {
				if _, has := node.Labels[key]; has {
					delete(missing, "label "+key)
					delete(node.Labels, key)
				}
			}
			maps.Copy(node.Labels, edit.Set)
		})
	}
}
