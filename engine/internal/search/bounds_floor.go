package search

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

// floor is choice.Varying.Floor. It knows what a budget and a rolling update promise of a
// workload whose pods all ran as the step began.
func (s *stepProof) floor(v *varying) int {
	began := s.before
	if began == s.room.base {
		began = s.stepOfBase
	}
	was := began.State
	if s.w.Step == 0 || int(v.Top) >= len(was.Workloads) || was.Now != s.st.Now || s.takesTime() {
		return 0
	}
	top, running := &was.Workloads[v.Top], 0
	for _, p := range was.PodsUnder(v.Top) {
		if s.work++; !p.Running() || isUnsteady(*p) {
			return 0
		}
		running++
	}
	switch is := &s.st.Workloads[v.Top]; {
	case !top.Traits().Scalable || top.Status.Rolling || is.Gone || running != int(top.Replicas) || is.Replicas != top.Replicas:
		return 0
	case s.loss == drain:
		return budgetFloor(was, v, running)
	case s.loss == noLoss && is.Revision != top.Revision && editsOnce(s.w.Footprint(), is):
		return rolloutFloor(is)
	default:
		return 0
	}
}

// budgetFloor is for a drain. It requires that one budget covers all the workload's pods, and no others.
func budgetFloor(st *cluster.State, v *varying, running int) int {
	var budget *cluster.Budget
	for i := range v.Pods {
		t := v.Pods[i].Template
		over := st.BudgetsOver(t)
		// A pod that returns to a cordoned node is lost when `replace` removes that.
		if len(over) != 1 || budget != nil && over[0] != budget || reachOf(t).tolerates(cordon) {
			return 0
		}
		budget = over[0]
	}
	if budget == nil {
		return 0
	}
	status := st.BudgetStatus(budget)
	if status.Healthy != running || status.Expected != running {
		return 0
	}
	return running - status.Allowed
}

var cordon = corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}

// editsOnce reports whether a step can have given a workload no spec but its last.
func editsOnce(f scenario.Footprint, w *cluster.Workload) bool {
	others := slices.DeleteFunc(slices.Clone(f.Items), func(item scenario.Item) bool { return item.Object != nil && item.Object.Key == w.Key })
	return len(f.Items)-len(others)+len(f.Patches) <= 1
}

func rolloutFloor(w *cluster.Workload) int {
	deployment, ok := w.Typed.(*appsv1.Deployment)
	if !ok || !isDeployment(w) || deployment.Spec.Strategy.Type != appsv1.RollingUpdateDeploymentStrategyType {
		return 0
	}
	bounds := deployment.Spec.Strategy.RollingUpdate
	_, unavailable := controller.SurgeAndUnavailable(bounds.MaxSurge, bounds.MaxUnavailable, w.Replicas)
	return max(int(w.Replicas-unavailable), 0)
}
