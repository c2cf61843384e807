package advice

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// forDrain is about the first pod that stays.
func forDrain(w *sim.World) string {
	st, pods := w.State, w.Listed()
	if len(pods) == 0 {
		return ""
	}
	p := &st.Pods[slices.MinFunc(pods, st.ComparePods)]
	budgets := st.BudgetsOver(p.Template)
	switch {
	case p.Terminating || len(budgets) == 0:
		return ForWorkload(w, st.Top(p.Owner))
	case len(budgets) > 1:
		return fmt.Sprintf("change the selector of the PodDisruptionBudget %s or %s, so that only one covers %s", budgets[0].Name, budgets[1].Name, podName(p))
	}
	b, status := budgets[0], st.BudgetStatus(budgets[0])
	switch {
	case status.Error != "":
		return fmt.Sprintf("the PodDisruptionBudget %s selects pods that have no replica count, such as a Job's, so narrow its selector; or give it a whole number as minAvailable", b.Name)
	case !p.Ready:
		return either(ForWorkload(w, st.Top(p.Owner)), "set unhealthyPodEvictionPolicy: AlwaysAllow in the PodDisruptionBudget "+b.Name)
	case status.Desired >= status.Expected:
		if least := b.Spec.MinAvailable; least != nil && least.Type == intstr.Int {
			return either(fmt.Sprintf("run %d replicas", status.Desired+1), loosenBudget(b, status.Healthy-1, 1))
		}
		return loosenBudget(b, status.Healthy-1, status.Expected-status.Healthy+1)
	}
	return either(forUnhealthy(w, b), loosenBudget(b, status.Healthy-1, status.Expected-status.Healthy+1))
}

// forUnhealthy is about the first workload under a budget that has something to mend.
func forUnhealthy(w *sim.World, b *cluster.Budget) string {
	for id, workload := range w.State.AllWorkloads() {
		if workload.Parent == cluster.NoWorkload && workload.Namespace == b.Namespace && b.Selector.Matches(labels.Set(workload.PodTemplate.Labels)) {
			if fix := ForWorkload(w, id); fix != "" {
				return fix
			}
		}
	}
	return ""
}

// loosenBudget gives the bound that allows one more eviction, in the field that the budget uses.
func loosenBudget(b *cluster.Budget, minAvailable, maxUnavailable int) string {
	if most := b.Spec.MaxUnavailable; most != nil {
		return fmt.Sprintf("raise maxUnavailable from %s to %d in the PodDisruptionBudget %s", most, maxUnavailable, b.Name)
	}
	if least := b.Spec.MinAvailable; least != nil {
		return fmt.Sprintf("lower minAvailable from %s to %d in the PodDisruptionBudget %s", least, max(minAvailable, 0), b.Name)
	}
	return "set maxUnavailable: 1 in the PodDisruptionBudget " + b.Name
}
