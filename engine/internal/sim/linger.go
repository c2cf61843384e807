package sim

import (
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// lastHope ends the wait for Pending pods in a cluster that places some pod in every period.
const lastHope = 24 * time.Hour

// planLinger waits one period, and another as long as waiting helps.
func planLinger(period time.Duration) []task {
	if period == 0 {
		return nil
	}
	return []task{func(w *World, ch choice.Chooser) bool {
		if !w.wait(period, ch) {
			return false
		}
		w.stage = waitBegins
		return w.Broken() || !w.waitingHelps(period)
	}}
}

// waitingHelps reports whether a pod has minReadySeconds to sit out, or the last period placed
// some pods and left others Pending.
func (w *World) waitingHelps(period time.Duration) bool {
	st := w.State
	for id, workload := range st.AllWorkloads() {
		if workload.MinReady > 0 && workload.Parent == cluster.NoWorkload && w.Controllers.Rollout(id).Waiting {
			return true
		}
	}
	placed, pending := false, false
	for _, p := range st.AllPods() {
		pending = pending || p.Pending()
		placed = placed || !p.Pending() && p.Started > st.Now-period
	}
	return placed && pending && st.Now < lastHope
}
