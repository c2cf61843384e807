package sim

import (
	"errors"
	"fmt"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/dra"
)

// settleOnce makes one move of the cluster's own, and reports whether there was one. Controllers
// run until none has work, then the scheduler until its queue is empty, and so on in turn.
func (w *World) settleOnce(ch choice.Chooser) bool {
	if w.churn.endless(w.State) {
		w.Loop = w.churnLoop()
		return false
	}
	if !w.scheduling {
		if w.syncController(ch) {
			return true
		}
		w.queue.refill()
	}
	if next, ok := w.queue.pop(); ok {
		w.scheduling = true
		w.schedule(next, ch)
		return true
	}
	if w.scheduling {
		w.scheduling = false
		return true
	}
	w.checkRejections()
	return false
}

// checkRejections ends the run if a kubelet keeps rejecting a controller's pods, and no pod is about to make room.
func (w *World) checkRejections() {
	if id := w.Controllers.Rejected(); id != cluster.NoWorkload && len(w.kubelets.InTransit()) == 0 {
		w.Loop = w.loop(id, w.State.Workloads[id].Refusal, "remove nodeName, so that the scheduler picks a node, or make the pod acceptable to that node")
	}
}

// Settle runs the controllers and the scheduler until neither has work.
func (w *World) Settle(ch choice.Chooser) {
	w.churn, w.racing = churn{}, false
	w.kubelets.Pace(false, true)
	for w.CatchUp(); w.settleOnce(ch); {
		w.CatchUp()
	}
}

func (w *World) schedule(next waiting, ch choice.Chooser) {
	st, pod := w.State, next.pod
	p := &st.Pods[pod]
	if w.queue.failsLikeLast(st, p) && w.options.OnAttempt == nil && !w.Program.Config.UsesPlugins() {
		w.queue.addUnschedulable(next, w.helpedByPlacement(p.Template))
		return
	}
	outcome := w.Scheduler.Schedule(st, pod, ch)
	if err := w.Scheduler.Err(); err != nil {
		w.Errors = append(w.Errors, asError(err, w.StepPos()))
		return
	}
	if w.options.OnAttempt != nil {
		w.options.OnAttempt(st, pod, outcome, w.Scheduler)
	}
	if outcome.Node != cluster.NoNode {
		w.Scheduler.Bind(st, pod, outcome.Node, ch)
		return
	}
	if outcome.Deallocate != nil {
		dra.Deallocate(st, outcome.Deallocate)
	}
	victims := slices.DeleteFunc(slices.Clone(outcome.Victims), func(v cluster.PodID) bool { return st.Pods[v].Terminating })
	st.SortPods(victims)
	for _, victim := range victims {
		if w.options.Record {
			w.Eventf("preempted %s on %s for %s", st.Pods[victim].FullName(), st.Nodes[outcome.Nominated].Name, p.FullName())
		}
		st.DeletePod(victim, cluster.Preempted)
	}
	for _, displaced := range outcome.Displaced {
		st.Nominate(displaced, cluster.NoNode)
	}
	if outcome.Nominated != p.Nominated && (outcome.Nominated != cluster.NoNode || outcome.ClearNomination) {
		st.Nominate(pod, outcome.Nominated)
	}
	if len(victims) > 0 {
		w.queue.retry(next)
		return
	}
	w.queue.noteFailure(st, p)
	w.queue.addUnschedulable(next, w.helpedByPlacement(p.Template))
}

func asError(err error, fallback diag.Pos) *diag.Error {
	if located, ok := errors.AsType[*diag.Error](err); ok {
		return located
	}
	return diag.Errorf(fallback, "%v", err)
}

// helpedByPlacement reports whether a pod that fits nowhere might fit once another is placed.
func (w *World) helpedByPlacement(t *cluster.Template) bool {
	spec := &t.Pod.Spec
	return w.Program.Scenario.Scheduler != nil || len(spec.TopologySpreadConstraints) > 0 ||
		spec.Affinity != nil && spec.Affinity.PodAffinity != nil
}

// churn counts the pods that come and go while the cluster settles once.
type churn struct {
	created, removed int `state:"keyed"`
	// last is the latest removal that no controller chose.
	last cluster.Change `state:"derived"`
}

func (c *churn) observe(change *cluster.Change) {
	switch change.Kind {
	case cluster.PodCreated:
		c.created++
	case cluster.PodRemoved:
		if c.removed++; change.Cause != cluster.Deleted || c.last.Cause == cluster.Deleted {
			c.last = *change
		}
	default:
	}
}

// endless reports whether far more pods were replaced than any rollout or chain of preemptions needs.
func (c *churn) endless(st *cluster.State) bool {
	return min(c.created, c.removed) > 100+20*st.PodCount()
}

func (w *World) churnLoop() *Blockage {
	last := w.churn.last
	place := "before it has a node"
	if last.Node != cluster.NoNode {
		place = "on " + w.State.Nodes[last.Node].Name
	}
	switch last.Cause {
	case cluster.Evicted:
		return w.loop(last.Owner, "each new pod is placed "+place+" and evicted at once for a NoExecute taint",
			"the scheduler ignores tolerationSeconds: add a NoSchedule taint beside the NoExecute one, or drop the toleration")
	case cluster.Preempted:
		return w.loop(last.Owner, "each new pod is preempted "+place, "")
	default:
		return w.loop(last.Owner, "each new pod is deleted again "+place, "")
	}
}

func (w *World) loop(id cluster.WorkloadID, why, fix string) *Blockage {
	id = w.State.Top(id)
	top := &w.State.Workloads[id]
	return &Blockage{
		Message: fmt.Sprintf("the cluster never settles: %s makes pods and loses them without end", top.Ref()),
		Why:     []string{why}, Fix: fix, Pos: top.Pos, Workload: id,
	}
}
