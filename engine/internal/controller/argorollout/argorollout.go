// Package argorollout runs Argo Rollouts. It follows the package rollout of argoproj/argo-rollouts.
//
// A manual pause, an analysis and an experiment count as passed at once.
package argorollout

import (
	"fmt"
	"math"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api/argo"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// Controller implements controller.Controller.
type Controller struct{ controller.Defaults }

// Kind implements controller.Controller.
func (Controller) Kind() cluster.Kind { return cluster.ArgoRollout }

// rollout is one sync of a Rollout.
type rollout struct {
	*controller.Manager
	id       cluster.WorkloadID
	spec     *argo.Spec
	replicas int32
	paused   bool
	// latest has the Rollout's template and stable the last one promoted. They are the same once
	// a rollout is over. Either may be NoWorkload at first.
	latest, stable cluster.WorkloadID
}

func read(m *controller.Manager, id cluster.WorkloadID) *rollout {
	w := &m.State.Workloads[id]
	r := &rollout{
		Manager: m, id: id, spec: &w.Argo.Spec, replicas: w.Replicas, paused: w.Typed.(*appsv1.Deployment).Spec.Paused,
		latest: cluster.NoWorkload, stable: cluster.NoWorkload,
	}
	for _, set := range w.Children {
		if r.set(set).Revision == w.Revision && r.latest == cluster.NoWorkload {
			r.latest = set
		}
		if r.set(set).Status.Stable {
			r.stable = set
		}
	}
	return r
}

func (r *rollout) set(id cluster.WorkloadID) *cluster.Workload { return &r.State.Workloads[id] }

func (r *rollout) status() *cluster.Status { return &r.set(r.id).Status }

// Sync implements controller.Controller.
func (Controller) Sync(m *controller.Manager, id cluster.WorkloadID, _ choice.Chooser) {
	r := read(m, id)
	r.ensureLatest()
	if r.stable == cluster.NoWorkload {
		r.promote()
	}
	r.restartIfChanged()
	r.set(r.latest).Status.Until, r.set(r.stable).Status.Until = 0, 0
	if c := r.spec.Strategy.Canary; c == nil {
		r.syncBlueGreen()
	} else if !r.paused {
		(&canary{r, c}).sync()
	} else if r.replicas > 0 && r.total() == 0 {
		r.set(id).Refusal = "it is paused, so it has no pods yet"
	}
	if r.latest == r.stable && len(r.others()) == 0 && r.available(r.latest) == r.replicas {
		r.status().Rolling = false
	}
	r.syncMetadata()
	r.scaleReferredDeployment()
}

// restartIfChanged goes back to the first step if the template or the steps are new. Status.Current
// is the spec that Status.Step counts for.
func (r *rollout) restartIfChanged() {
	was, now := r.status().Current, r.set(r.id).WorkloadSpec
	if was != now && (was.Revision != now.Revision || was.Argo == nil || !equality.Semantic.DeepEqual(stepsOf(was), stepsOf(now))) {
		r.status().Step, r.status().Until, r.status().Aborted = 0, 0, false
		r.status().Since = cluster.Never
		if r.fastRollback() {
			r.status().Step = pastAllSteps
		}
	}
	r.status().Current = now
}

// pastAllSteps is a Status.Step beyond any list of steps.
const pastAllSteps = math.MaxInt32

func stepsOf(spec *cluster.WorkloadSpec) []argo.Step {
	return ptr.Deref(spec.Argo.Spec.Strategy.Canary, argo.Canary{}).Steps
}

// fastRollback follows isFastRollback in sync.go.
func (r *rollout) fastRollback() bool {
	sets := r.set(r.id).Children
	back := slices.Index(sets, r.stable) - slices.Index(sets, r.latest)
	return back > 0 && (back <= r.spec.RollbackWindow.Revisions || r.spec.Strategy.BlueGreen != nil && r.set(r.latest).Status.Until > r.State.Now)
}

func (r *rollout) nextStep() {
	r.status().Step++
	r.status().Until = 0
	r.Wake(r.id)
}

// waited starts a timer if it is not running, and reports whether it has run out.
func (r *rollout) waited(until *time.Duration, seconds int64) bool {
	if *until == 0 && seconds > 0 {
		*until = loop.After(r.State.Now, seconds)
		r.status().Since = max(PausedUntil(r.set(r.id)), *until)
	}
	return *until <= r.State.Now
}

// PausedUntil is the end of a Rollout's last pause or scale-down delay, or zero. Its progress deadline
// does not run before then: see calculateRolloutConditions in sync.go.
func PausedUntil(w *cluster.Workload) time.Duration {
	if w.Argo == nil || w.Status.Since == cluster.Never {
		return 0
	}
	return w.Status.Since
}

func (r *rollout) promote() {
	if r.stable != cluster.NoWorkload {
		r.set(r.stable).Status.Stable = false
	}
	r.stable, r.set(r.latest).Status.Stable = r.latest, true
	r.status().Step, r.status().Until = 0, 0
	r.Wake(r.id)
}

// scaleReferredDeployment follows workloadRef.scaleDown, which applies to the first revision only.
func (r *rollout) scaleReferredDeployment() {
	w, policy := r.set(r.id), r.spec.WorkloadRef.ScaleDown
	if policy == "" || len(w.Children) > 1 || w.Live {
		return
	}
	referred := r.State.WorkloadAt(controller.ReferredKey(w.Object))
	left := max(r.replicas-r.set(r.latest).Running, 0)
	done := r.available(r.latest) == r.replicas
	if referred != cluster.NoWorkload && r.set(referred).Replicas != left && (policy == "onsuccess" && done || policy == "progressively" && left < r.replicas) {
		r.Scale(referred, left)
	}
}

// HasTimers implements controller.Controller.
func (Controller) HasTimers(*cluster.WorkloadSpec) bool { return true }

// NextTimer adds the end of a pause and of a scale-down delay to that of minReadySeconds.
func (c Controller) NextTimer(m *controller.Manager, id cluster.WorkloadID) time.Duration {
	return min(c.Defaults.NextTimer(m, id), delayEnd(m.State, id))
}

func delayEnd(st *cluster.State, id cluster.WorkloadID) time.Duration {
	next := cluster.Never
	consider := func(w *cluster.Workload) {
		if w.Status.Until > st.Now {
			next = min(next, w.Status.Until)
		}
	}
	consider(&st.Workloads[id])
	for _, set := range st.Workloads[id].Children {
		consider(&st.Workloads[set])
	}
	return next
}

// DescribeRollout implements controller.Controller.
func (Controller) DescribeRollout(m *controller.Manager, id cluster.WorkloadID, described *controller.Rollout) {
	r := read(m, id)
	described.Waiting = described.Waiting || delayEnd(m.State, id) != cluster.Never
	if r.paused {
		described.Held = "it is paused"
	}
	if c := r.spec.Strategy.Canary; c != nil {
		(&canary{r, c}).describe(described)
		return
	}
	described.Bounds = fmt.Sprintf("its strategy is blueGreen: the old pods stay until all %d new ones are available", r.replicas)
	described.Fix = "use a canary without trafficRouting, which does not need room for twice the replicas"
}

// ExtraPod is a pod of the ReplicaSet with the Rollout's template.
func (c Controller) ExtraPod(m *controller.Manager, id cluster.WorkloadID) (controller.PodRequest, error) {
	r := read(m, id)
	r.ensureLatest()
	return c.Defaults.ExtraPod(m, r.latest)
}
