package autoscaler

import (
	"math"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/eviction"
)

// EvictionsAllowed is how many pods like this one could be evicted now, and the budget that says so.
func EvictionsAllowed(st *cluster.State, p *cluster.Pod) (int, *cluster.Budget) {
	budgets := st.BudgetsOver(p.Template)
	switch {
	case len(budgets) == 0 || p.Pending():
		return math.MaxInt, nil
	case len(budgets) > 1:
		return 0, budgets[0]
	}
	status := st.BudgetStatus(budgets[0])
	if eviction.SparesBudget(budgets[0], status, p) {
		return math.MaxInt, nil
	}
	return status.Allowed, budgets[0]
}

// NextToEvict takes from equal pods, sorted by name, one that its budget lets go. It is a matter
// of chance only if not all of them can go, of which room more may.
func NextToEvict(st *cluster.State, ch choice.Chooser, pods *[]cluster.PodID, room int) (cluster.PodID, bool) {
	var free []cluster.PodID
	var last *cluster.Template
	allowed := 0
	for _, id := range *pods {
		if p := &st.Pods[id]; p.Template != last || !p.Ready {
			allowed, _ = EvictionsAllowed(st, p)
			if last = p.Template; !p.Ready {
				last = nil
			}
		}
		if allowed > 0 {
			free, room = append(free, id), min(room, allowed)
		}
	}
	if len(free) == 0 {
		return cluster.NoPod, false
	}
	next := free[0]
	if len(free) > room {
		next = ch.Pod(st, choice.Tie{Kind: choice.Eviction}, free)
	}
	*pods = slices.DeleteFunc(*pods, func(id cluster.PodID) bool { return id == next })
	return next, true
}
