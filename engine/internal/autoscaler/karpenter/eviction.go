package karpenter

import (
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// These follow pkg/utils/pod/scheduling.go and pkg/utils/pdb/pdb.go.

const doNotDisrupt = "karpenter.sh/do-not-disrupt"

var disruptedTaint = corev1.Taint{Key: "karpenter.sh/disrupted", Effect: corev1.TaintEffectNoSchedule}

// reschedulable tells whether a pod needs another node if its own goes.
func reschedulable(st *cluster.State, p *cluster.Pod) bool {
	return (!p.Terminating || st.Workloads[p.Owner].OwnerTraits().Ordinals) && !belongsToNode(st, p)
}

// drainable is false for a pod that a drain leaves to go with its node.
func drainable(st *cluster.State, p *cluster.Pod) bool {
	return untolerated([]corev1.Taint{disruptedTaint}, p.Template.Pod.Spec.Tolerations) != nil && !st.Workloads[p.Owner].OwnerTraits().Static
}

// protected tells whether a pod's do-not-disrupt annotation holds: for good, or for a time from its start.
func (v *view) protected(p *cluster.Pod) bool {
	value, annotated := p.Template.Pod.Annotations[doNotDisrupt]
	if !annotated || p.Terminating {
		return false
	}
	d, err := time.ParseDuration(value)
	return value == "true" || err == nil && d > 0 && v.before(after(p.Started, d))
}

// budgetsOf lists the PodDisruptionBudgets that would be asked about a pod.
func (v *view) budgetsOf(p *cluster.Pod) []*cluster.Budget {
	budgets := memo(&v.budgetsOver, p.Template, v.st.BudgetsOver)
	if len(budgets) == 0 || p.Terminating || !drainable(v.st, p) || v.protected(p) ||
		len(budgets) == 1 && !p.Ready && ptr.Deref(budgets[0].Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow {
		return nil
	}
	return budgets
}

// blocker says why a pod keeps its node from being disrupted, if it does.
func (v *view) blocker(p *cluster.Pod) string {
	switch budgets := v.budgetsOf(p); {
	case v.protected(p):
		return "is annotated " + doNotDisrupt
	case len(budgets) > 1:
		return "has more than one PodDisruptionBudget"
	case len(budgets) == 1 && memo(&v.evictions, budgets[0], func(b *cluster.Budget) int { return v.st.BudgetStatus(b).Allowed }) == 0:
		return "has no eviction left in pdb/" + budgets[0].Name
	}
	return ""
}

// movesNow tells whether Karpenter makes room for a pod whose node goes: IsCurrentlyReschedulable.
func (v *view) movesNow(p *cluster.Pod) bool {
	budgets := v.budgetsOf(p)
	if !reschedulable(v.st, p) || v.protected(p) || len(budgets) > 1 {
		return false
	}
	if len(budgets) == 0 {
		return true
	}
	most, least := budgets[0].Spec.MaxUnavailable, budgets[0].Spec.MinAvailable
	return (most == nil || most.String() != "0" && most.String() != "0%") && (least == nil || least.String() != "100%")
}

// evictionCost is about 1, and at most 10: EvictionCost in pkg/utils/disruption.
func evictionCost(p *cluster.Pod) float64 {
	cost := 1.0
	if text, annotated := p.Template.Pod.Annotations[corev1.PodDeletionCost]; annotated {
		deletionCost, _ := strconv.ParseInt(text, 10, 32)
		cost += float64(float64(deletionCost) / (1 << 27))
	}
	return max(0, min(cost+float64(float64(p.Template.Priority)/(1<<25)), 10))
}
