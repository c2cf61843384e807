package check

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/advice"
	"github.com/schedtest/sched-test/engine/internal/sim/whatif"
)

// unfitTemplate is a template that no pod has yet, and whose first pod would find no room.
type unfitTemplate struct {
	// crowded is why it does not fit now, if it would in an emptier cluster.
	crowded string
	// unchecked is why the simulation cannot tell.
	unchecked string
	// failure is set if it fits nowhere at all, and that is new.
	failure *expect.Failure
}

// tryTemplates tries the templates that the rollout did not, the cluster's too if it changes: those of CronJobs,
// and of workloads that are paused, partitioned, OnDelete, suspended or scaled to zero.
// It goes by the canonical run, which is the first to call it.
func (g *gate) tryTemplates(w *sim.World) map[api.Key]*unfitTemplate {
	if g.unfit != nil {
		return g.unfit
	}
	g.unfit = map[api.Key]*unfitTemplate{}
	for id, workload := range topLevel(w.State) {
		if !g.owns(w.State, id) && !g.change.changesCluster() || !isUntried(w.State, id) {
			continue
		}
		// What another scheduler or the lifting of a gate would do is not simulated.
		if spec := &workload.PodTemplate.Spec; !w.Program.Config.Handles(spec.SchedulerName) || len(spec.SchedulingGates) > 0 {
			continue
		}
		room, crowded := whatif.Headroom(w, []cluster.WorkloadID{id}, 1)
		if room > 0 {
			continue
		}
		unfit := &unfitTemplate{}
		alone := whatif.Alone(w, id, stableFor(g.scenario))
		switch why := whatif.WhyUnchecked(alone, id); {
		case fits(alone, id) || len(alone.WhyMissing(id)) == 0:
			if !whatif.GetsNewNode(w, id) {
				unfit.crowded = crowded
			}
		case why != "":
			unfit.unchecked = why
		case g.wasUnfit(workload, measure(alone, id).placed):
			unfit.crowded = crowded
		default:
			unfit.failure = describeUnfit(alone, id)
		}
		g.unfit[workload.Key] = unfit
	}
	return g.unfit
}

// isUntried reports whether a workload has made no pod of its template, and has not tried to.
func isUntried(st *cluster.State, id cluster.WorkloadID) bool {
	workload := &st.Workloads[id]
	for _, p := range st.PodsUnder(id) {
		if p.Revision == workload.Revision {
			return false
		}
	}
	return !workload.Status.Done && st.Refusal(id) == "" && !workload.Traits().Bare && (!workload.Traits().PerNode || workload.Replicas > 0)
}

// fits reports whether a workload that is alone has a pod on some node, or for a DaemonSet on each of its nodes.
func fits(alone *sim.World, id cluster.WorkloadID) bool {
	return whatif.Placed(alone, id) && (!alone.State.Workloads[id].Traits().PerNode || measure(alone, id).pending == 0)
}

// wasUnfit reports whether a workload, of which some pods are placed when it is alone, fitted no better before the change.
func (g *gate) wasUnfit(now *cluster.Workload, placed progress) bool {
	before := g.previous()
	id := before.State.WorkloadAt(now.Key)
	if id == cluster.NoWorkload || g.strict {
		return false
	}
	if g.baseline == nil {
		return before.State.Workloads[id].Revision == now.Revision
	}
	alone := whatif.Alone(before, id, stableFor(g.baseline.scenario))
	if now.Traits().PerNode && placed.worseThan(measure(alone, id).placed) {
		return false
	}
	return !fits(alone, id) && whatif.WhyUnchecked(alone, id) == ""
}

func describeUnfit(alone *sim.World, id cluster.WorkloadID) *expect.Failure {
	st := alone.State
	fate := "would fit on no node, even an empty one"
	switch {
	case st.Refusal(id) != "":
		fate = "would be refused"
	case measure(alone, id).blocked > 0:
		fate = "would not start"
	case whatif.Placed(alone, id):
		fate = "would not fit on some of its nodes, even empty ones"
	}
	failure := &expect.Failure{Pos: st.Workloads[id].Pos, Object: expect.Object(st, id), Why: append(alone.WhyMissing(id), alone.WhyNoNode(id)...)}
	failure.Message = failure.Object + ": its next pod " + fate
	failure.Fix = advice.ForWorkload(alone, id)
	return failure
}

func (g *gate) templateFailures(w *sim.World) (failures []expect.Failure) {
	unfit := g.tryTemplates(w)
	for _, workload := range topLevel(w.State) {
		if template := unfit[workload.Key]; template != nil && template.failure != nil {
			failure := *template.failure
			failure.Why = slices.Clone(failure.Why)
			failures = append(failures, failure)
		}
	}
	for _, failure := range g.newRefusals(w) {
		failure.Why = slices.Clone(failure.Why)
		failures = append(failures, failure)
	}
	return failures
}
