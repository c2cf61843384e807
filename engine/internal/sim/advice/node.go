package advice

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	corehelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"

	"github.com/schedtest/sched-test/engine/internal/diag"
)

const controlPlaneTaint = "node-role.kubernetes.io/control-plane"

func (a attempt) cordon(string) []obstacle {
	if a.w.Footprint().Drains {
		return one(costDrained, "uncordon it")
	}
	return one(costCordon, "uncordon it")
}

func (a attempt) taints(string) (all []obstacle) {
	for _, taint := range a.node.Object.Spec.Taints {
		switch {
		case taint.Effect == corev1.TaintEffectPreferNoSchedule || corehelpers.TolerationsTolerateTaint(klog.Logger{}, a.spec.Tolerations, &taint, false):
		case taint.Key == corev1.TaintNodeUnschedulable:
			// NodeUnschedulable has counted it.
			all = append(all, one(0, "uncordon it")...)
		case taint.Key == corev1.TaintNodeUnreachable || taint.Key == corev1.TaintNodeNotReady:
			all = append(all, one(costFailed, "recover it")...)
		case taint.Key == controlPlaneTaint:
			all = append(all, one(costControlPlane, "add a toleration for %s", taint.ToString())...)
		case slices.ContainsFunc(a.spec.Tolerations, func(t corev1.Toleration) bool { return t.Key == taint.Key }):
			all = append(all, one(costTypo, "make the toleration of %s match %s", taint.Key, taint.ToString())...)
		default:
			all = append(all, one(costTaint, "add a toleration for %s", taint.ToString())...)
		}
	}
	return all
}

func (a attempt) nodeLabels(string) (all []obstacle) {
	for _, key := range slices.Sorted(maps.Keys(a.spec.NodeSelector)) {
		if value, has := a.node.Object.Labels[key]; !has || value != a.spec.NodeSelector[key] {
			all = append(all, a.selectorEntry(key, a.spec.NodeSelector[key])...)
		}
	}
	if a.spec.Affinity != nil && a.spec.Affinity.NodeAffinity != nil {
		for _, r := range unmet(a.spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution, a.node.Object) {
			all = append(all, a.affinityRequirement(r)...)
		}
	}
	return all
}

func (a attempt) selectorEntry(key, wanted string) []obstacle {
	labels := a.node.Object.Labels
	if value, has := labels[key]; has {
		return one(a.labelCost(key, []string{wanted}), "change %s=%s in the nodeSelector to %[1]s=%[3]s", key, wanted, value)
	}
	if meant := diag.Misspelt(key, slices.Sorted(maps.Keys(labels))); meant != "" && labels[meant] == wanted {
		return one(costTypo, "change %s=%s in the nodeSelector to %s=%[2]s", key, wanted, meant)
	}
	return one(costLabel, "remove %s=%s from the nodeSelector (or give the node that label)", key, wanted)
}

func (a attempt) affinityRequirement(r corev1.NodeSelectorRequirement) []obstacle {
	if value, has := a.node.Object.Labels[r.Key]; has && r.Operator == corev1.NodeSelectorOpIn {
		return one(a.labelCost(r.Key, r.Values), "add %s to %q in the required node affinity", value, spell(r))
	}
	return one(costLabel, "remove %q from the required node affinity (or label the node to match)", spell(r))
}

// labelCost is low if a wanted value looks like a typo of the node's. One that differs only in its
// end, as zones and numbered pools do, is more likely meant.
func (a attempt) labelCost(key string, wanted []string) float64 {
	value := a.node.Object.Labels[key]
	if slices.ContainsFunc(wanted, func(w string) bool {
		sibling := len(w) == len(value) && w != "" && w[:len(w)-1] == value[:len(w)-1]
		return !sibling && diag.Misspelt(w, []string{value}) != ""
	}) {
		return costTypo
	}
	return costLabel
}

// unmet lists what a node lacks for the term that it comes closest to. It is empty if some term matches.
func unmet(required *corev1.NodeSelector, node *corev1.Node) (fewest []corev1.NodeSelectorRequirement) {
	if required == nil {
		return nil
	}
	matches := func(term corev1.NodeSelectorTerm) bool {
		// Admission has refused terms that do not parse.
		ok, _ := corehelpers.MatchNodeSelectorTerms(node, &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}})
		return ok
	}
	for _, term := range required.NodeSelectorTerms {
		if matches(term) {
			return nil
		}
		var lacks []corev1.NodeSelectorRequirement
		for i, r := range term.MatchExpressions {
			if !matches(corev1.NodeSelectorTerm{MatchExpressions: term.MatchExpressions[i : i+1]}) {
				lacks = append(lacks, r)
			}
		}
		for i, r := range term.MatchFields {
			if !matches(corev1.NodeSelectorTerm{MatchFields: term.MatchFields[i : i+1]}) {
				lacks = append(lacks, r)
			}
		}
		if len(lacks) > 0 && (fewest == nil || len(lacks) < len(fewest)) {
			fewest = lacks
		}
	}
	return fewest
}

func spell(r corev1.NodeSelectorRequirement) string {
	if len(r.Values) == 0 {
		return fmt.Sprintf("%s %s", r.Key, r.Operator)
	}
	return fmt.Sprintf("%s %s [%s]", r.Key, r.Operator, strings.Join(r.Values, ", "))
}
