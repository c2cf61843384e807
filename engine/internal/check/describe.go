package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/advice"
)

func (g *gate) describe(w *sim.World, f failingWorkload) expect.Failure {
	st, workload := w.State, &w.State.Workloads[f.id]
	if f.stalled.gap > 0 {
		return describeStall(st, f.id, f.stalled)
	}
	failure := expect.Failure{Pos: advice.Position(w, f.id), Object: expect.Object(st, f.id)}
	if f.stuck != nil {
		failure.Message = strings.Replace(f.stuck.Message, workload.Ref(), failure.Object, 1)
		failure.Why, failure.Fix = slices.Concat(f.stuck.Why, w.WhyNoNode(f.id)), advice.ForBlockage(w, *f.stuck)
		return failure
	}
	failure.Why = append(w.WhyMissing(f.id), w.WhyNoNode(f.id)...)
	failure.Fix = cmp.Or(g.forLateObject(w, f.id), advice.ForWorkload(w, f.id))
	fate := "would stay Pending"
	switch {
	case f.pending > f.blocked:
	case f.blocked > 0:
		fate = "would not start"
	case st.Refusal(f.id) != "":
		fate = "would be refused"
	default:
		fate, failure.Fix = "would be gone for good", "run it under a Deployment, a StatefulSet or a Job"
		failure.Why = []string{"it has no controller to make it again"}
	}
	pods := fmt.Sprintf("%d of %d pods", f.placed.lack, st.Wanted(f.id))
	if st.Wanted(f.id) == 1 {
		pods = "its pod"
	}
	failure.Message = fmt.Sprintf("%s: %s %s%s", failure.Object, pods, fate, g.purposes[w.Step].condition)
	switch before := g.excused(w, f.id).placed; {
	case before.lack == 0:
	case f.placed.lack > before.lack:
		failure.Message += fmt.Sprintf(", up from %d", before.lack)
	default:
		failure.Message += fmt.Sprintf(", so %d would run where %d did", f.placed.have, before.have)
	}
	for _, v := range watcherOf(w).victims {
		if v.owner == f.id && v.by != cluster.NoWorkload {
			failure.Why = slices.Insert(failure.Why, 0, v.describe(st))
			if !g.owns(st, f.id) {
				failure.Pos = st.Workloads[v.by].Pos
			}
			break
		}
	}
	return failure
}

// describeDrain points at the first of the workloads that a drain cannot evict.
func describeDrain(w *sim.World, id cluster.WorkloadID) expect.Failure {
	blocked := w.Blocked()
	drain := blocked[slices.IndexFunc(blocked, func(b sim.Blockage) bool { return b.Workload == cluster.NoWorkload })]
	object := expect.Object(w.State, id)
	return expect.Failure{Pos: w.State.Workloads[id].Pos, Object: object, Message: object + ": " + drain.Message, Why: drain.Why, Fix: advice.ForBlockage(w, drain)}
}
