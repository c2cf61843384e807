package check

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/advice"
)

// mostFailures bounds a report, since each failure asks the scheduler for its reasons.
const mostFailures = 50

// failingWorkload is a workload that fails the step.
type failingWorkload struct {
	id cluster.WorkloadID
	shortfall
	stuck *sim.Blockage
}

// Holds reports whether the step that has just settled passes.
func (g *gate) Holds(w *sim.World, _ []expect.Report) bool {
	for range g.failing(w) {
		return false
	}
	return true
}

// Failures is Holds in full, with the manifests' own workloads first.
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
	return failures
}

// Excuse names no rule: a check expects no denial.
func (*gate) Excuse(*sim.World, []expect.Report) []string { return nil }

func (g *gate) owns(st *cluster.State, id cluster.WorkloadID) bool {
	return g.underTest[st.Workloads[id].Key]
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
		for id := range topLevel(st) {
			if !g.answersFor(w, id) {
				continue
			}
			f, excused := failingWorkload{id, measure(st, id), stuck[id]}, g.excused(w, id)
			if excused.outdated > 0 && f.outdated <= excused.outdated {
				// It gets as far as it did before.
				f.stuck = nil
			}
			blamed := f.pending > 0 || st.Refusal(id) != "" || g.owns(st, id) && isLost(&st.Workloads[id])
			if (f.stuck != nil || blamed && f.missing > excused.missing) && !yield(f) {
				return
			}
		}
	}
}

func isLost(w *cluster.Workload) bool {
	return w.ControllerKind == cluster.BarePod && w.Status.Done && w.Active == 0
}

// answersFor reports whether a workload can fail this step. The change answers for all that it
// displaces, but under stress only for its own workloads, if it has any.
func (g *gate) answersFor(w *sim.World, id cluster.WorkloadID) bool {
	switch {
	case g.owns(w.State, id):
		return true
	case g.phase(w) == rollingOut || len(g.underTest) == 0:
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

// scales reports whether an HPA in the manifests is about a workload.
func (g *gate) scales(st *cluster.State, key api.Key) bool {
	return slices.ContainsFunc(st.ObjectsIn(cluster.HPAs, key.Namespace), func(o *api.Object) bool {
		target := o.Typed.(*autoscalingv2.HorizontalPodAutoscaler).Spec.ScaleTargetRef
		return g.underTest[o.Key] && target.Kind == key.Kind && target.Name == key.Name
	})
}

// excused is the shortfall that is not this step's doing.
func (g *gate) excused(w *sim.World, id cluster.WorkloadID) (s shortfall) {
	if g.baseline != nil {
		s = g.baseline.shortfalls[workloadInPhase{w.State.Workloads[id].Key, g.phase(w)}]
	}
	if g.phase(w) != rollingOut || g.baseline == nil && !g.owns(w.State, id) {
		s.missing = max(s.missing, watcherOf(w).missingBefore(id))
	}
	return s
}

func (g *gate) describe(w *sim.World, f failingWorkload) expect.Failure {
	st, workload := w.State, &w.State.Workloads[f.id]
	failure := expect.Failure{Pos: workload.Pos, Object: expect.Object(st, f.id)}
	if f.stuck != nil {
		failure.Message = strings.Replace(f.stuck.Message, workload.Ref(), failure.Object, 1)
		failure.Why, failure.Fix = f.stuck.Why, advice.ForBlockage(w, *f.stuck)
		return failure
	}
	failure.Why = w.WhyMissing(f.id)
	failure.Fix = advice.ForWorkload(w, f.id)
	fate := "would stay Pending"
	switch {
	case f.pending > 0:
	case st.Refusal(f.id) != "":
		fate = "would be refused"
	default:
		fate, failure.Fix = "would be gone for good", "run it under a Deployment, a StatefulSet or a Job"
		failure.Why = []string{"it has no controller to make it again"}
	}
	pods := fmt.Sprintf("%d of %d pods", f.missing, st.Wanted(f.id))
	if st.Wanted(f.id) == 1 {
		pods = "its pod"
	}
	switch failure.Message = fmt.Sprintf("%s: %s %s", failure.Object, pods, fate); g.phase(w) {
	case atMax:
		failure.Message += " with every HPA at its maximum"
	case afterLoss:
		failure.Message += " if a " + w.Footprint().Any.Text + " is lost"
	default:
	}
	if before := g.excused(w, f.id).missing; before > 0 {
		failure.Message += fmt.Sprintf(", up from %d", before)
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
