package steps

import (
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
