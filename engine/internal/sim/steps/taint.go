package steps

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// taint is kubectl taint, in the order written.
type taint []taintEdit

type taintEdit struct {
	nodes selector.Selector
	set   []corev1.Taint
	// remove matches by key, and by effect where it has one.
	remove []corev1.Taint
}

func readTaint(r scenario.Reader, n *document.Node, _ string) action {
	var edits taint
	for _, field := range n.Items {
		edit := taintEdit{nodes: selector.Selector{r.KeyTerm(field)}}
		r.NeedItems(field)
		for _, change := range field.Each() {
			if t, remove := r.Taint(change); remove {
				edit.remove = append(edit.remove, t)
			} else {
				edit.set = append(edit.set, t)
			}
		}
		edits = append(edits, edit)
	}
	return edits
}

func (edits taint) Footprint() scenario.Footprint {
	f := scenario.Footprint{Reconfigures: true}
	for _, edit := range edits {
		f.Nodes = append(f.Nodes, edit.nodes...)
	}
	return f
}

func (edits taint) tasks() []sim.Task { return []sim.Task{once(edits.run)} }

func (edits taint) run(w *sim.World) {
	for _, edit := range edits {
		var removals []string
		for _, t := range edit.remove {
			removals = append(removals, "taint "+t.Key)
		}
		editNodes(w, edit.nodes, removals, edit.apply)
	}
}

func (edit taintEdit) apply(node *corev1.Node, missing map[string]bool) {
	for _, removed := range edit.remove {
		before := len(node.Spec.Taints)
		node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(t corev1.Taint) bool {
			return t.Key == removed.Key && (removed.Effect == "" || t.Effect == removed.Effect)
		})
		if len(node.Spec.Taints) < before {
			delete(missing, "taint "+removed.Key)
		}
	}
	for _, set := range edit.set {
		node.Spec.Taints = append(slices.DeleteFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.MatchTaint(&set) }), set)
	}
}
