package search

import (
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// outlook is what may happen before a racing cluster has settled. In doubt it says that a thing may.
type outlook struct {
	// rolling and syncing are by top workload: it has pods to replace, or a sync is queued for it.
	rolling, syncing []bool
	// pending counts the pods with no node, and pinned those of them that are a DaemonSet's.
	pending, pinned int
	// draining covers upgrading, in which more nodes may be drained later.
	draining, upgrading bool
	// preempts and deletes say that some pod may be preempted, or deleted for any reason.
	preempts, deletes bool
	// refused means that a controller would try again to create a pod.
	refused bool
	// seesCordoned means that the pods on a cordoned node may matter to a pending one even while they terminate.
	seesCordoned bool
	// bindsDirectly means that a queued sync creates a pod with a nodeName.
	bindsDirectly bool
	// These say what the scenario has.
	quotas, customScheduling bool
	// instantJobs means that some Job's pod may succeed, and free its room, as soon as it is ready.
	instantJobs bool
}

func (o *outlook) read(w *sim.World, moves []sim.Move) {
	st, sc := w.State, w.Program.Scenario
	cleared := func(flags []bool) []bool { return append(flags[:0], make([]bool, len(st.Workloads))...) }
	*o = outlook{
		rolling: cleared(o.rolling), syncing: cleared(o.syncing), upgrading: w.IgnoresPods(), draining: w.IgnoresPods(),
		quotas:           len(st.Objects(cluster.Quotas)) > 0,
		customScheduling: sc.Scheduler != nil, seesCordoned: sc.Scheduler != nil,
		instantJobs: slices.ContainsFunc(sc.Timing, func(t scenario.Timing) bool { return t.Run != nil && *t.Run == 0 }),
	}
	for _, m := range moves {
		if m.Kind == sim.Sync {
			o.syncing[st.Top(m.Workload)] = true
		}
	}
	// highest is the priority of the pods that may be scheduled, and lowest that of their victims.
	highest, lowest := int32(math.MinInt32), int32(math.MaxInt32)
	for _, p := range st.AllPods() {
		top := st.Top(p.Owner)
		if workload := &st.Workloads[top]; p.Revision != workload.Revision && !p.Terminating && workload.Traits().RollsOut {
			o.rolling[top] = true
		}
		if o.draining = o.draining || p.Listed; p.Pending() {
			o.notePending(p)
		}
		if lowest = min(lowest, p.Template.Priority); !p.Running() || p.Listed || o.upgrading {
			highest = max(highest, p.Template.Priority)
		}
	}
	for id, workload := range st.AllWorkloads() {
		top := st.Top(id)
		o.rolling[top] = o.rolling[top] || workload.Status.Rolling || workload.Replicas > 0 && workload.Revision != st.Workloads[top].Revision
		o.refused = o.refused || workload.Refusal != "" && !workload.Status.Done
	}
	for id, workload := range st.AllWorkloads() {
		if workload.Parent != cluster.NoWorkload {
			continue
		}
		// A workload that lacks pods may be waiting for one to be ready, or gone.
		if busy := o.rolling[id] || o.syncing[id]; busy || len(workload.Children) == 0 && workload.Active < workload.Replicas || o.refused {
			least, most := priorityRange(w, workload)
			o.deletes, highest, lowest = o.deletes || busy, max(highest, most), min(lowest, least)
		}
	}
	o.preempts = highest > lowest
	o.deletes = o.deletes || o.draining || o.preempts
}

func (o *outlook) notePending(p *cluster.Pod) {
	if o.pending++; p.Pinned != cluster.NoNode {
		o.pinned++
	}
	o.seesCordoned = o.seesCordoned || hasPodAffinity(p)
	for _, t := range p.Template.Pod.Spec.Tolerations {
		o.seesCordoned = o.seesCordoned || t.Key == "" || t.Key == corev1.TaintNodeUnschedulable
	}
}

// priorityRange bounds the priority of a workload's next pod, without admitting one.
func priorityRange(w *sim.World, workload *cluster.Workload) (least, most int32) {
	spec := &workload.PodTemplate.Spec
	if len(w.Program.Scenario.Mutations) > 0 || spec.Priority != nil {
		return math.MinInt32, math.MaxInt32
	}
	found := spec.PriorityClassName == ""
	for _, o := range w.State.Objects(cluster.PriorityClasses) {
		switch class := o.Typed.(*schedulingv1.PriorityClass); {
		case class.Name == spec.PriorityClassName:
			return class.Value, class.Value
		case class.GlobalDefault:
			least, most = min(least, class.Value), max(most, class.Value)
		}
	}
	if !found {
		// It is one of the system's own, or refused.
		return math.MaxInt32, math.MaxInt32
	}
	return least, most
}

// waitsForStops reports whether a controller may act differently while one of its pods terminates.
func waitsForStops(st *cluster.State, owner cluster.WorkloadID) bool {
	w, top := &st.Workloads[owner], &st.Workloads[st.Top(owner)]
	switch {
	case w.Gone || w.Traits().Bare && w.Controller == "":
		return false
	case w.ControllerKind != cluster.ReplicaSet:
		return true
	default:
		deployment, ok := top.Typed.(*appsv1.Deployment)
		return ok && (!isDeployment(top) || deployment.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType)
	}
}
