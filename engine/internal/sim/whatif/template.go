package whatif

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/keda"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/cronjob"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Alone starts a workload afresh, with its newest template, in a cluster that has been emptied for
// it. If no pod of it gets a node at once, autoscalers have bootTime to add one.
//
// Only the pods that every node runs stay, and those that the template has to be near.
func Alone(w *sim.World, id cluster.WorkloadID, bootTime time.Duration) *sim.World {
	c := w.Unwatched()
	st, subject := c.State, c.State.Workloads[id].WorkloadSpec
	near := requiredNeighbours(subject)
	for other, workload := range st.AllWorkloads() {
		if other == id || workload.Parent != cluster.NoWorkload || workload.OwnerTraits().PerNode || workload.OwnerTraits().Static {
			continue
		}
		if !slices.ContainsFunc(near, func(s labels.Selector) bool { return s.Matches(labels.Set(workload.PodTemplate.Labels)) }) {
			st.RemoveWorkload(other)
		}
	}
	st.RemoveWorkload(id)
	// A scaler could take the one pod away.
	for _, kind := range st.ObjectKinds() {
		if kind == cluster.HPAs || kind == keda.ScaledObjects {
			for _, o := range slices.Clone(st.Objects(kind)) {
				st.RemoveObject(o.Key)
			}
		}
	}
	c.Settle(choice.First{})
	var replicas *int32
	if subject.Traits().Scalable {
		replicas = new(int32(1))
	}
	if c.Controllers.Put(resumed(subject.Object), replicas); subject.Traits().StartsJobs {
		cronjob.Trigger(c.Controllers, id)
	}
	c.Settle(choice.First{})
	if !Placed(c, id) {
		wait(c, bootTime)
	}
	return c
}

// Placed reports whether some pod of a workload has a node on which it can start.
func Placed(w *sim.World, id cluster.WorkloadID) bool {
	for _, p := range w.State.PodsUnder(id) {
		if !p.Pending() && !p.Terminating && p.Blocked == cluster.NotBlocked {
			return true
		}
	}
	return false
}

func requiredNeighbours(w *cluster.WorkloadSpec) (selectors []labels.Selector) {
	if affinity := w.PodTemplate.Spec.Affinity; affinity != nil && affinity.PodAffinity != nil {
		for _, term := range affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
			selectors = append(selectors, cluster.ParseSelector(term.LabelSelector))
		}
	}
	return selectors
}

// resumed is a workload that is neither paused nor suspended.
func resumed(o *api.Object) *api.Object {
	copied := *o
	resume := func(job *batchv1.JobSpec) { job.Suspend, job.Parallelism = new(false), new(int32(1)) }
	switch typed := o.Typed.(type) {
	case *appsv1.Deployment:
		typed = typed.DeepCopy()
		copied.Typed, typed.Spec.Paused = typed, false
	case *batchv1.Job:
		typed = typed.DeepCopy()
		copied.Typed = typed
		resume(&typed.Spec)
	case *batchv1.CronJob:
		typed = typed.DeepCopy()
		copied.Typed = typed
		resume(&typed.Spec.JobTemplate.Spec)
	}
	return &copied
}
