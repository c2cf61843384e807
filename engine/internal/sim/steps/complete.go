package steps

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/job"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// complete ends Jobs with success.
type complete struct{ objects }

func readComplete(r scenario.Reader, n *document.Node, namespace string) action {
	return complete{objects{r.Selector(n), namespace}}
}

// prepare lets job/NAME stand for the runs of the CronJob of that name, if no Job has it.
func (a complete) prepare(c *compiler) action {
	a.terms = slices.Clone(a.terms)
	for i, term := range a.terms {
		declared := func(kind cluster.Kind) bool {
			return slices.ContainsFunc(c.Items, func(item scenario.Item) bool {
				return item.Object != nil && item.Object.Kind == string(kind) && item.Object.Name == string(term.Name)
			})
		}
		if term.Kind == string(cluster.Job) && declared(cluster.CronJob) && !declared(cluster.Job) {
			a.terms[i].Kind = string(cluster.CronJob)
		}
	}
	return a
}

func (a complete) tasks() []sim.Task {
	return a.onWorkloads("complete takes a Job that is running", func(w *sim.World, id cluster.WorkloadID, _ diag.Pos) bool {
		st := w.State
		running := slices.DeleteFunc(append([]cluster.WorkloadID{id}, st.Workloads[id].Children...), func(job cluster.WorkloadID) bool {
			return !st.Workloads[job].Traits().Completes || st.Workloads[job].Status.Done
		})
		for _, run := range running {
			job.Complete(w.Controllers, run)
		}
		return len(running) > 0
	})
}
