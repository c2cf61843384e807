package statefulset

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
)

// keepsCurrentRevision reports whether a missing pod is made from the template that the set last
// finished rolling out. It follows newVersionedStatefulSetPod in stateful_set_utils.go.
func (s *statefulSet) keepsCurrentRevision(slot int) bool {
	if countsCurrentReplicas(s.set) {
		return slot < int(s.w.Status.CurrentReplicas)
	}
	return slot < s.partition()
}

// countsCurrentReplicas is true of a set that names the type RollingUpdate and has no rollingUpdate
// block, since the API server then fills in no partition.
func countsCurrentReplicas(set *appsv1.StatefulSet) bool {
	return set.Spec.UpdateStrategy.Type == appsv1.RollingUpdateStatefulSetStrategyType && set.Spec.UpdateStrategy.RollingUpdate == nil
}

func updateCurrentReplicas(st *cluster.State, id cluster.WorkloadID) {
	w := &st.Workloads[id]
	if w.Status.CurrentReplicas = 0; !countsCurrentReplicas(w.Typed.(*appsv1.StatefulSet)) {
		return
	}
	for _, p := range st.PodsOf(id) {
		if !p.Terminating && p.Revision == w.Status.Current.Revision {
			w.Status.CurrentReplicas++
		}
	}
}

// PodDeleted stands for the sync that sees a pod terminate. A pod with no node or no grace period
// is gone before one can.
func (Controller) PodDeleted(m *controller.Manager, c *cluster.Change) {
	if c.Node != cluster.NoNode && ptr.Deref(c.Template.Pod.Spec.TerminationGracePeriodSeconds, 1) > 0 {
		updateCurrentReplicas(m.State, c.Owner)
	}
}

// updatedAndReady follows completeUpdate, which does not wait for minReadySeconds.
func (s *statefulSet) updatedAndReady() bool {
	return len(s.condemned) == 0 && !slices.ContainsFunc(s.slots, func(pod cluster.PodID) bool {
		return pod == cluster.NoPod || !s.State.Pods[pod].Running() || s.outdated(pod)
	})
}
