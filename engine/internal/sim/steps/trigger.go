package steps

import (
	batchv1 "k8s.io/api/batch/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/cronjob"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// trigger starts one run of each CronJob.
type trigger struct{ objects }

func readTrigger(r scenario.Reader, n *document.Node, namespace string) action {
	return trigger{objects{r.Selector(n), namespace}}
}

func (a trigger) tasks() []sim.Task {
	return a.onWorkloads("trigger takes a CronJob", func(w *sim.World, id cluster.WorkloadID, _ diag.Pos) bool {
		isCronJob := w.State.Workloads[id].Traits().StartsJobs
		if isCronJob {
			cronjob.Trigger(w.Controllers, id)
		}
		return isCronJob
	})
}

// TriggerAll starts one run of every CronJob that is not suspended. Only `check` uses it.
type TriggerAll struct{}

// Footprint implements scenario.Action.
func (TriggerAll) Footprint() scenario.Footprint { return scenario.Footprint{} }

func (TriggerAll) tasks() []sim.Task {
	return []sim.Task{once(func(w *sim.World) {
		for id, workload := range w.State.AllWorkloads() {
			if cron, ok := workload.Typed.(*batchv1.CronJob); ok && (cron.Spec.Suspend == nil || !*cron.Spec.Suspend) {
				cronjob.Trigger(w.Controllers, id)
			}
		}
	})}
}
