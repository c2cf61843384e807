package sim

import (
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// chooseBudgetLag decides how far the disruption controller is behind a pod that is about to preempt.
func (w *World) chooseBudgetLag(pod cluster.PodID, ch choice.Chooser) int {
	most := scheduler.MaxBudgetLag(w.State)
	if most == 0 || w.Scheduler.Schedule(w.State, pod, choice.First{}).Nominated == cluster.NoNode {
		return 0
	}
	names := []string{"the present one"}
	for lag := 1; lag <= most; lag++ {
		names = append(names, "one from "+words.Count(lag, "preemption")+" ago")
	}
	return ch.Option(choice.Tie{Kind: choice.Other, What: "the budget status that " + w.State.Pods[pod].Name + " sees as it preempts"}, names)
}
