package loop

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// fewPods is how many of some pods are quicker to pick out one by one than by sorting them all.
const fewPods = 8

// ChooseN acts on count of some equal pods. The chooser decides which, unless it is all of them.
func ChooseN(host Host, ch choice.Chooser, tie choice.Tie, equal []cluster.PodID, count int, act func(cluster.PodID)) {
	st := host.State()
	if count >= len(equal) || count > fewPods && ch.Canonical() {
		st.SortPods(equal)
		for _, pod := range equal[:min(count, len(equal))] {
			act(pod)
		}
		return
	}
	for tie.Left = count; tie.Left > 0; tie.Left-- {
		host.CatchUp()
		pod := ch.Pod(st, tie, equal)
		equal = slices.DeleteFunc(equal, func(other cluster.PodID) bool { return other == pod })
		act(pod)
	}
}
