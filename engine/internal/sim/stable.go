package sim

import (
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// MaxWait ends the wait for Pending pods in a cluster that places some pod in every period.
const MaxWait = 24 * time.Hour

// WaitUntilStable waits one period, and another as long as waiting helps.
func WaitUntilStable(period time.Duration) Task {
	return func(w *World, ch choice.Chooser) bool {
		if !w.Wait(period, ch) {
			return false
		}
		return w.Broken() || !w.waitingHelps(period)
	}
}

// waitingHelps reports whether a pod has yet to start, stop or sit out its minReadySeconds, or the last
// period left some pods Pending and placed others, or launched a node.
func (w *World) waitingHelps(period time.Duration) bool {
	st := w.State
	for id, workload := range st.AllWorkloads() {
		if (workload.MinReady > 0 || workload.Status.Rolling) && workload.Parent == cluster.NoWorkload && w.Controllers.Rollout(id).Waiting {
			return true
		}
	}
	placed, pending := false, false
	for _, p := range st.AllPods() {
		pending = pending || p.Pending()
		placed = placed || !p.Pending() && p.Started > st.Now-period
	}
	return (pending && (placed || w.Autoscalers.Booting()) || w.nextStartOrStop() != cluster.Never) && st.Now < MaxWait
}
