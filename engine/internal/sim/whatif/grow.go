package whatif

import (
	"math"
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Answer is what a probe finds.
type Answer struct {
	// Why is empty unless it fails. It does not fail for a pod that the simulation cannot tell about.
	Why []string
	// Work counts the visits that autoscalers paid to nodes and pods.
	Work int64
}

// longestTrial ends the wait in a cluster whose nodes come and go without end.
const longestTrial = 24 * time.Hour

// trial is a copy of the world in which replica counts stay as they are set, and pools grow.
type trial struct {
	*sim.World
	workBefore int64
	deadline   time.Duration
}

func newTrial(w *sim.World) trial {
	c := w.Unwatched()
	c.Autoscalers.HoldReplicas()
	return trial{c, c.Autoscalers.Work(), c.State.Now + longestTrial}
}

// answer is a failure for some reasons, unless a Pending pod of the workload is not checked.
func (t trial) answer(id cluster.WorkloadID, why ...string) Answer {
	if len(why) > 0 && WhyUnchecked(t.World, id) != "" {
		why = nil
	}
	return Answer{why, t.Autoscalers.Work() - t.workBefore}
}

// grow lets autoscalers add nodes until a Pending pod of a workload has one, and reports whether that came about.
func (t trial) grow(id cluster.WorkloadID) bool {
	if !t.Program.AddsNodes {
		return false
	}
	pending := t.State.PendingUnder(id)
	placed := func(pod cluster.PodID) bool { return !t.State.Pods[pod].Pending() }
	period := sim.GrowthTime(t.Program.Items)
	for hope := len(pending) > 0; hope && !t.Broken() && t.State.Now < t.deadline; hope = t.Autoscalers.Booting() {
		for done := false; !done && !t.Broken(); {
			t.Autoscalers.Follow()
			done = t.Wait(period, choice.First{})
			if t.Settle(choice.First{}); slices.ContainsFunc(pending, placed) {
				t.StopWaiting()
				return true
			}
		}
	}
	return false
}

// Renewed is a copy of the world in which some nodes are gone, and autoscalers have added what they can.
func Renewed(w *sim.World, nodes []cluster.NodeID) *sim.World {
	t := newTrial(w)
	for _, id := range nodes {
		t.State.RemoveNode(id)
	}
	t.Settle(choice.First{})
	for left, before := t.pending(), math.MaxInt; left > 0 && (left < before || t.Autoscalers.Booting()); left, before = t.pending(), left {
		if wait(t.World, sim.GrowthTime(t.Program.Items)); t.Broken() || t.State.Now >= t.deadline {
			break
		}
	}
	return t.World
}

func (t trial) pending() (count int) {
	for _, p := range t.State.AllPods() {
		if p.Pending() {
			count++
		}
	}
	return count
}

// pass lets time run to the next timer of a controller or a kubelet.
func (t trial) pass() {
	next := t.NextTimer()
	if !t.Program.AddsNodes {
		t.AdvanceTo(next)
		return
	}
	wait(t.World, next-t.State.Now)
}

func (t trial) starting(id cluster.WorkloadID) bool {
	for _, p := range t.State.PodsUnder(id) {
		if t.State.InTransit(p) {
			return true
		}
	}
	return false
}

// WhyUnchecked says why the simulation cannot tell whether a workload's Pending pods would get a node, if that is so.
func WhyUnchecked(w *sim.World, id cluster.WorkloadID) string {
	for pod, p := range w.State.PodsUnder(id) {
		if p.Pending() {
			return w.WhyUnchecked(pod)
		}
	}
	return ""
}
