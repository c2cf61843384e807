// Package whatif tries changes on a copy of a settled world, which stays as it is. A probe takes
// the first of any tied options.
package whatif

import (
	"fmt"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/cronjob"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
)

// GetsNewNode reports whether a workload starts Jobs, and an autoscaler would add a node for its next.
func GetsNewNode(w *sim.World, id cluster.WorkloadID) bool {
	if !w.Program.AddsNodes || !w.State.Workloads[id].Traits().StartsJobs {
		return false
	}
	t := newTrial(w)
	defer t.State.Discard()
	cronjob.Trigger(t.Controllers, id)
	t.Settle(choice.First{})
	return t.grow(id)
}

// Eviction fails if a pod would get no node again, were it deleted and made anew.
func Eviction(w *sim.World, pod cluster.PodID) Answer {
	st, was := w.State.Clone(), &w.State.Pods[pod]
	defer st.Discard()
	if was.Template.Pod.Spec.NodeName != "" {
		return Answer{}
	}
	id := recreate(st, pod)
	if outcome := w.Scheduler.Schedule(st, id, choice.First{}); outcome.Node != cluster.NoNode || outcome.Nominated != cluster.NoNode {
		return Answer{}
	}
	why := was.Name + ": " + w.Scheduler.Message(st, id)
	if !w.Program.AddsNodes {
		return Answer{Why: []string{why}}
	}
	t, top := newTrial(w), st.Top(was.Owner)
	defer t.State.Discard()
	id = recreate(t.State, pod)
	t.Settle(choice.First{})
	for t.State.Pods[id].Pending() && t.grow(top) {
	}
	if !t.State.Pods[id].Pending() {
		return t.answer(top)
	}
	return t.answer(top, append([]string{why}, t.WhyNoNode(top)...)...)
}

func recreate(st *cluster.State, pod cluster.PodID) cluster.PodID {
	was := st.Pods[pod]
	st.RemovePod(pod, cluster.Deleted)
	again := st.NewPod(was.Name, was.Template.Unbound, was.Owner)
	if was.Pinned != cluster.NoNode {
		again.Pinned = was.Home()
	}
	return st.AddPod(again)
}

// NextRollout fails if a restart of a workload would get stuck.
func NextRollout(w *sim.World, id cluster.WorkloadID) Answer {
	if !w.State.Workloads[id].Traits().RollsOut {
		return Answer{}
	}
	t := newTrial(w)
	defer t.State.Discard()
	steps.RestartWorkload(t.World, id, "next", t.State.Workloads[id].Pos)
	for t.Settle(choice.First{}); !t.Broken() && t.State.Workloads[id].Status.Rolling; t.Settle(choice.First{}) {
		switch r := t.Controllers.Rollout(id); {
		case r.Held != "":
			return t.answer(id)
		case r.Waiting:
			t.pass()
		case !t.grow(id):
			return t.answer(id, append(t.StuckRollout(id, t.Controllers.Rollout(id)).Why, t.WhyNoNode(id)...)...)
		}
	}
	if t.Loop != nil {
		return t.answer(id, t.Loop.Why...)
	}
	return t.answer(id)
}

// AtReplicas fails if not all pods of a workload would run, were it scaled.
func AtReplicas(w *sim.World, id cluster.WorkloadID, replicas int32) Answer {
	t := newTrial(w)
	defer t.State.Discard()
	if workload := &t.State.Workloads[id]; t.WithinLimit(workload.ControllerKind, replicas, workload.Pos) {
		t.Controllers.Scale(id, replicas)
	}
	return t.allRun(id)
}

// AtMaxJobs fails if not all pods of a ScaledJob would run, were it at its maximum.
func AtMaxJobs(w *sim.World, id cluster.WorkloadID) Answer {
	t := newTrial(w)
	defer t.State.Discard()
	steps.StartAllJobs(t.World, id, true)
	return t.allRun(id)
}

func (t trial) allRun(id cluster.WorkloadID) Answer {
	running := func() (count int) {
		for _, p := range t.State.PodsUnder(id) {
			if p.Running() {
				count++
			}
		}
		return count
	}
	for t.Settle(choice.First{}); !t.Broken(); t.Settle(choice.First{}) {
		if running() >= t.State.Wanted(id) {
			return t.answer(id)
		}
		if t.Controllers.Rollout(id).Waiting || t.starting(id) {
			t.pass()
		} else if !t.grow(id) {
			break
		}
	}
	why := t.WhyMissing(id)
	if len(t.Errors) > 0 {
		why = []string{t.Errors[0].Message}
	}
	return t.answer(id, append([]string{fmt.Sprintf("%d would run: %s", running(), strings.Join(why, "; "))}, t.WhyNoNode(id)...)...)
}
