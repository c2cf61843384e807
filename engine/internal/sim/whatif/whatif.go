// Package whatif tries changes on a copy of a settled world, which stays as it is. A probe takes
// the first of any tied options.
package whatif

import (
	"fmt"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/volumebinder"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/loop"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/advice"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
)

// Headroom is how many more replicas of each of some workloads would be placed together, with
// no preemption, up to limit. stop says what keeps the next one out.
func Headroom(w *sim.World, workloads []cluster.WorkloadID, limit int) (more int, stop string) {
	more, stop, _ = fill(w.Unwatched(), workloads, limit)
	return more, stop
}

// HeadroomAdvice says what to try so that the replica at which Headroom stops would be placed.
func HeadroomAdvice(w *sim.World, workloads []cluster.WorkloadID, limit int) string {
	c := w.Unwatched()
	_, stop, pending := fill(c, workloads, limit)
	if pending == cluster.NoPod {
		return advice.ForRefusal(stop, 1)
	}
	return advice.ForPod(c, pending)
}

// fill is Headroom on a world that it may change. pending is the pod that found no node, if one did.
func fill(c *sim.World, workloads []cluster.WorkloadID, limit int) (more int, stop string, pending cluster.PodID) {
	if len(workloads) == 0 {
		return 0, "no workload is selected", cluster.NoPod
	}
	for ; more < limit; more++ {
		for _, id := range workloads {
			if c.State.PodCount() >= limits.Pods {
				return more, fmt.Sprintf("it was not tried, since a run holds at most %d pods; there may be more room", limits.Pods), cluster.NoPod
			}
			pod, refusal := c.Controllers.CreateExtra(id)
			if pod == cluster.NoPod {
				return more, refusal, cluster.NoPod
			}
			if !c.State.Pods[pod].Pending() {
				continue
			}
			c.CatchUp()
			loop.Find[*volumebinder.Loop](c.Loops).Sync(choice.First{})
			node := c.Scheduler.Schedule(c.State, pod, choice.First{}).Node
			if node == cluster.NoNode {
				stop, _, _ = strings.Cut(c.Scheduler.Message(c.State, pod), " preemption: ")
				return more, stop, pod
			}
			c.Scheduler.Bind(c.State, pod, node, choice.First{})
		}
	}
	return more, "", cluster.NoPod
}

// Reschedulable reports whether a pod would get a node again if it were deleted and made anew.
func Reschedulable(w *sim.World, pod cluster.PodID) (ok bool, why string) {
	st, was := w.State.Clone(), &w.State.Pods[pod]
	if was.Template.Pod.Spec.NodeName != "" {
		return true, ""
	}
	st.RemovePod(pod, cluster.Deleted)
	again := st.NewPod(was.Name, was.Template.Unbound, was.Owner)
	if was.Pinned != cluster.NoNode {
		again.Pinned = was.Home()
	}
	id := st.AddPod(again)
	if outcome := w.Scheduler.Schedule(st, id, choice.First{}); outcome.Node != cluster.NoNode || outcome.Nominated != cluster.NoNode {
		return true, ""
	}
	return false, w.Scheduler.Message(st, id)
}

// NextRollout is where a restart of a workload would get stuck, or nil if it would not.
func NextRollout(w *sim.World, id cluster.WorkloadID) *sim.Blockage {
	if !w.State.Workloads[id].Traits().RollsOut {
		return nil
	}
	c := w.Unwatched()
	steps.RestartWorkload(c, id, "next", c.State.Workloads[id].Pos)
	for c.Settle(choice.First{}); !c.Broken() && c.State.Workloads[id].Status.Rolling; c.Settle(choice.First{}) {
		switch r := c.Controllers.Rollout(id); {
		case r.Held != "":
			return nil
		case !r.Waiting:
			return new(c.StuckRollout(id, r))
		}
		c.AdvanceTo(c.NextTimer())
	}
	return c.Loop
}

// FitsAt is how many pods of a workload would run if it were scaled, and why not more.
func FitsAt(w *sim.World, id cluster.WorkloadID, replicas int32) (running int, why string) {
	c := w.Unwatched()
	workload := &c.State.Workloads[id]
	if !c.WithinLimit(workload.ControllerKind, replicas, workload.Pos) {
		return 0, c.Errors[0].Message
	}
	c.Controllers.Scale(id, replicas)
	for c.Settle(choice.First{}); !c.Broken() && c.Controllers.Rollout(id).Waiting; c.Settle(choice.First{}) {
		c.AdvanceTo(c.NextTimer())
	}
	for _, p := range c.State.PodsUnder(id) {
		if p.Running() {
			running++
		}
	}
	return running, strings.Join(c.WhyMissing(id), "; ")
}
