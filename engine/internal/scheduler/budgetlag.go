package scheduler

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Preemption reads a budget's status, and leaves it to the disruption controller to rewrite it
// (defaultpreemption/default_preemption.go, SelectVictimsOnNode). The next cycle comes within
// milliseconds, so it may spend the same allowance again.

// BudgetsMayLag is false only where MaxBudgetLag is zero, and spares its pass over the budgets.
// Where it is true, that pass counts as work.
func (s *Scheduler) BudgetsMayLag(st *cluster.State) bool {
	s.follow(st)
	s.preempted = slices.DeleteFunc(s.preempted, func(id cluster.PodID) bool { return st.Pods[id].Template == nil || !st.Pods[id].Preempted })
	s.work += int64(len(s.preempted))
	if !slices.ContainsFunc(s.preempted, func(id cluster.PodID) bool { return isUnseen(st, &st.Pods[id]) }) {
		return false
	}
	s.work += budgetWork * int64(len(st.Objects(cluster.DisruptionBudgets)))
	return true
}

// budgetWork is about how many visits to a node it costs to go through the pods of one budget.
const budgetWork = 10

func (s *Scheduler) followVictims(changes []cluster.Change) {
	for i := range changes {
		if c := &changes[i]; c.Kind == cluster.PodTerminating && c.Cause == cluster.Preempted {
			s.preempted = append(s.preempted, c.Pod)
		}
	}
}

// MaxBudgetLag is the most preemptions that the status of one budget may not show yet.
func MaxBudgetLag(st *cluster.State) (most int) {
	for _, o := range st.Objects(cluster.DisruptionBudgets) {
		most = max(most, unseenVictims(st, st.Budget(o)))
	}
	return most
}

// WithBudgetLag runs cycles in which each budget's status misses up to so many preemptions.
func (s *Scheduler) WithBudgetLag(st *cluster.State, lag int, cycles func()) {
	s.follow(st)
	s.budgets.lag = lag
	cycles()
	s.budgets.lag = 0
}

// isUnseen leaves out the victims whose replacement is ready, which takes far longer than the controller does.
func isUnseen(st *cluster.State, p *cluster.Pod) bool {
	owner := &st.Workloads[p.Owner]
	return p.Preempted && p.Ready && (owner.Running < owner.Replicas || owner.Traits().Bare)
}

func unseenVictims(st *cluster.State, budget *cluster.Budget) (count int) {
	for t := range st.Matching(budget.Namespace, budget.Selector) {
		for _, p := range st.PodsWith(t) {
			if isUnseen(st, p) {
				count++
			}
		}
	}
	return count
}

func allowedWithLag(st *cluster.State, budget *cluster.Budget, lag int) int {
	status := st.BudgetStatus(budget)
	if lag == 0 || status.Expected == 0 {
		return status.Allowed
	}
	return max(0, status.Healthy+min(lag, unseenVictims(st, budget))-status.Desired)
}
