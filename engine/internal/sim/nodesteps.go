package sim

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// selectNodes lists the nodes that a step acts on. To find none is an error, unless an empty
// pool may be the reason.
func (w *World) selectNodes(sel selector.Selector) []cluster.NodeID {
	ids := w.Scope().SelectNodes(sel)
	if len(ids) > 0 || len(sel) == 0 {
		return ids
	}
	mayBeEmpty := slices.ContainsFunc(w.Program.Items, func(item scenario.Item) bool {
		g := item.Nodes
		return g != nil && g.Count != nil && (*g.Count == 0 || g.Autoscale != nil) &&
			slices.ContainsFunc(sel, func(t selector.Term) bool { return t.Labels != nil || t.Names(nodeKind, g.Name) })
	})
	if mayBeEmpty {
		w.Eventf("no node matches %s", sel)
	} else {
		w.Errors.Addf(sel[0].Pos, "no node matches %s at this step", sel)
	}
	return nil
}

func (w *World) editNodes(edits []scenario.NodeEdit) {
	for _, edit := range edits {
		missing := map[string]bool{}
		for _, key := range edit.RemoveLabels {
			missing["label "+key] = true
		}
		for _, taint := range edit.RemoveTaints {
			missing["taint "+taint.Key] = true
		}
		ids := w.selectNodes(edit.Nodes)
		for _, id := range ids {
			w.Controllers.EditNode(id, func(node *corev1.Node) { applyEdit(node, &edit, missing) })
		}
		for _, what := range slices.Sorted(maps.Keys(missing)) {
			if len(ids) > 0 {
				w.Errors.Addf(edit.Nodes[0].Pos, "cannot remove the %s: none of the nodes %s has it", what, edit.Nodes)
			}
		}
	}
}

// applyEdit strikes from missing what it finds to remove.
func applyEdit(node *corev1.Node, edit *scenario.NodeEdit, missing map[string]bool) {
	if node.Labels == nil {
		node.Labels = map[string]string{}
	}
	for _, key := range edit.RemoveLabels {
		if _, has := node.Labels[key]; has {
			delete(missing, "label "+key)
			delete(node.Labels, key)
		}
	}
	maps.Copy(node.Labels, edit.SetLabels)
	for _, removed := range edit.RemoveTaints {
		before := len(node.Spec.Taints)
		node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(t corev1.Taint) bool {
			return t.Key == removed.Key && (removed.Effect == "" || t.Effect == removed.Effect)
		})
		if len(node.Spec.Taints) < before {
			delete(missing, "taint "+removed.Key)
		}
	}
	for _, set := range edit.SetTaints {
		node.Spec.Taints = append(slices.DeleteFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.MatchTaint(&set) }), set)
	}
}
