package scheduler

import "github.com/schedtest/sched-test/engine/internal/cluster"

// Preemption reads a budget's status, and leaves it to the disruption controller to rewrite it
// (defaultpreemption/default_preemption.go, SelectVictimsOnNode). The next cycle comes within
// milliseconds, so it may spend the same allowance again.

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

// unseenVictims leaves out those whose replacement is ready, which takes far longer than the controller does.
func unseenVictims(st *cluster.State, budget *cluster.Budget) (count int) {
	for t := range st.Matching(budget.Namespace, budget.Selector) {
		for _, p := range st.PodsWith(t) {
			if owner := &st.Workloads[p.Owner]; p.Preempted && p.Ready && (owner.Running < owner.Replicas || owner.Traits().Bare) {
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
