package check

import (
	"fmt"
	"iter"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// mostFailures bounds a report, since each failure asks the scheduler for its reasons.
const mostFailures = 50

// failingWorkload is a workload that fails the step.
type failingWorkload struct {
	id cluster.WorkloadID
	shortfall
	stuck *sim.Blockage
	// stalled is set if it fails only by its progress deadline.
	stalled stall
}

// Holds reports whether the step that has just settled passes.
func (g *gate) Holds(w *sim.World, _ []expect.Report) bool {
	for range g.failing(w) {
		return false
	}
	return g.newDrainBlocker(w) == cluster.NoWorkload
}

// Failures is Holds in full, with the manifests' own workloads first. It adds the templates that
// fit nowhere, which no tie-break changes.
func (g *gate) Failures(w *sim.World, _ []expect.Report) (failures []expect.Failure) {
	failing := slices.Collect(g.failing(w))
	others := slices.DeleteFunc(slices.Clone(failing), func(f failingWorkload) bool { return g.owns(w.State, f.id) })
	failing = append(slices.DeleteFunc(failing, func(f failingWorkload) bool { return !g.owns(w.State, f.id) }), others...)
	for _, f := range failing[:min(len(failing), mostFailures)] {
		failures = append(failures, g.describe(w, f))
	}
	if more := len(failing) - len(failures); more > 0 {
		failures = append(failures, expect.Failure{Message: fmt.Sprintf("%d more workloads fail", more)})
	}
	if id := g.newDrainBlocker(w); id != cluster.NoWorkload {
		failures = append(failures, describeDrain(w, id))
	}
	if g.phase(w) == rolledOut {
		failures = slices.Concat(failures, g.templateFailures(w), g.inputFailures)
	}
	return failures
}

// AllowsBounds is true: Reads tells all that a check reads.
func (*gate) AllowsBounds() bool { return true }

// Reads is at most the counts: a check asks whether pods get a node, and never which.
func (g *gate) Reads(w *sim.World, v *choice.Varying) choice.Reading {
	if g.answersFor(w, v.Top) {
		return choice.ReadsCounts
	}
	return choice.ReadsNothing
}

// Names reports whether a pod is of the manifests.
func (g *gate) Names(w *sim.World, pod *cluster.Pod) bool {
	return g.owns(w.State, w.State.Top(pod.Owner))
}

// Harm is nil: no node is worse for a check than another.
func (*gate) Harm(*sim.World, *cluster.Pod, []cluster.NodeID) []int { return nil }

// Excuse names no rule: a check expects no denial.
func (*gate) Excuse(*sim.World, []expect.Report) []string { return nil }

// owns reports whether a workload is in the manifests, or was made of something in them.
func (g *gate) owns(st *cluster.State, id cluster.WorkloadID) bool {
	return !st.Workloads[id].Live || g.underTest[st.Workloads[id].Key] != nil
}

// checked yields the workloads that a step is checked on.
func (s *script) checked(w *sim.World) iter.Seq2[cluster.WorkloadID, *cluster.Workload] {
	return func(yield func(cluster.WorkloadID, *cluster.Workload) bool) {
		switch p := &s.purposes[w.Step]; p.phase {
		case settingUp:
		case midRollout:
			for _, key := range p.waitsFor {
				if id := w.State.WorkloadAt(key); id != cluster.NoWorkload && !yield(id, &w.State.Workloads[id]) {
					return
				}
			}
		default:
			topLevel(w.State)(yield)
		}
	}
}

func (g *gate) failing(w *sim.World) iter.Seq[failingWorkload] {
	return func(yield func(failingWorkload) bool) {
		if g.phase(w) == settingUp {
			return
		}
		st := w.State
		stuck := map[cluster.WorkloadID]*sim.Blockage{}
		for _, b := range w.Blocked() {
			stuck[b.Workload] = &b
		}
		for id, workload := range g.checked(w) {
			if !g.answersFor(w, id) {
				continue
			}
			f, excused := failingWorkload{id: id, shortfall: measure(w, id), stuck: stuck[id]}, g.excused(w, id)
			if f.unchecked || excused.updated.lack > 0 && !f.updated.worseThan(excused.updated) {
				// It may get further than the simulation can tell, or it gets as far as it did before.
				f.stuck = nil
			}
			blamed := f.pending > 0 || st.Refusal(id) != "" || g.owns(st, id) && isLost(workload)
			fails := f.stuck != nil || blamed && f.placed.worseThan(excused.placed) && !g.takesTurns(w, f)
			if !fails {
				f.stalled = g.stalled(w, id)
			}
			if (fails || f.stalled.gap > 0) && !yield(f) {
				return
			}
		}
	}
}

func isLost(w *cluster.Workload) bool {
	return w.Traits().Bare && w.Status.Done && w.Active == 0
}

// answersFor reports whether a workload can fail this step. The change answers for all that it
// displaces, but under stress only for its own workloads, if it has any.
func (g *gate) answersFor(w *sim.World, id cluster.WorkloadID) bool {
	switch {
	case g.owns(w.State, id):
		return true
	case g.phase(w) <= rolledOut || g.strict || len(g.underTest) == 0:
		return !isPlaceholder(w.State, id)
	default:
		return g.scales(w.State, w.State.Workloads[id].Key)
	}
}

// isPlaceholder reports pods of negative priority, which hold room in order to be preempted.
func isPlaceholder(st *cluster.State, id cluster.WorkloadID) bool {
	for _, p := range st.PodsUnder(id) {
		if p.Pending() && p.Template.Priority < 0 {
			return true
		}
	}
	return false
}

// scales reports whether an HPA of the manifests, or of their ScaledObjects, is about a workload.
func (g *gate) scales(st *cluster.State, key api.Key) bool {
	return slices.ContainsFunc(st.ObjectsIn(cluster.HPAs, key.Namespace), func(o *api.Object) bool {
		target := o.Typed.(*autoscalingv2.HorizontalPodAutoscaler).Spec.ScaleTargetRef
		return (!o.Live || g.underTest[o.Key] != nil) && target.Kind == key.Kind && target.Name == key.Name
	})
}

// excused is the shortfall that is not this step's doing.
func (g *gate) excused(w *sim.World, id cluster.WorkloadID) (s shortfall) {
	if g.strict {
		return s
	}
	key, phase := w.State.Workloads[id].Key, g.phase(w)
	if g.baseline != nil {
		s = g.baseline.shortfalls[workloadInPhase{key, phase}]
		if phase == midRollout {
			s = s.orWorse(g.baseline.shortfalls[workloadInPhase{key, rolledOut}])
		}
	}
	if phase > rolledOut || g.baseline == nil && !g.owns(w.State, id) {
		s.placed = s.placed.orWorse(watcherOf(w).short[id])
	}
	return s
}

// drainBlockers lists the workloads that keep a drain from finishing.
func drainBlockers(w *sim.World) (ids []cluster.WorkloadID) {
	if !w.DrainStuck {
		return nil
	}
	for _, pod := range w.Listed() {
		ids = append(ids, w.State.Top(w.State.Pods[pod].Owner))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// newDrainBlocker is one that blocked no drain before the change, from the manifests if possible.
func (g *gate) newDrainBlocker(w *sim.World) cluster.WorkloadID {
	found := cluster.NoWorkload
	for _, id := range drainBlockers(w) {
		switch {
		case g.baseline != nil && !g.strict && g.baseline.blocksDrain[w.State.Workloads[id].Key]:
		case g.owns(w.State, id):
			return id
		case found == cluster.NoWorkload:
			found = id
		}
	}
	return found
}
