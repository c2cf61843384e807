// Package statefulset runs numbered pods with claims of their own. It follows
// pkg/controller/statefulset/stateful_set_control.go.
package statefulset

import (
	"cmp"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// Controller implements controller.Controller.
type Controller struct{ controller.Defaults }

// Kind implements controller.Controller.
func (Controller) Kind() cluster.Kind { return cluster.StatefulSet }

// statefulSet is one sync of a StatefulSet.
type statefulSet struct {
	*controller.Manager
	id      cluster.WorkloadID
	w       *cluster.Workload
	set     *appsv1.StatefulSet
	ordered bool
	// slots has a pod, or NoPod, for each wanted ordinal. condemned has the others, highest first.
	slots, condemned []cluster.PodID
}

func rollingUpdate(set *appsv1.StatefulSet) appsv1.RollingUpdateStatefulSetStrategy {
	return ptr.Deref(set.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
}

func retention(set *appsv1.StatefulSet) appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy {
	return ptr.Deref(set.Spec.PersistentVolumeClaimRetentionPolicy, appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{})
}

func read(m *controller.Manager, id cluster.WorkloadID) statefulSet {
	w := &m.State.Workloads[id]
	set := w.Typed.(*appsv1.StatefulSet)
	s := statefulSet{Manager: m, id: id, w: w, set: set, ordered: set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement}
	s.slots = slices.Repeat([]cluster.PodID{cluster.NoPod}, int(w.Replicas))
	for pod, p := range m.State.PodsOf(id) {
		if slot := p.Ordinal - controller.FirstOrdinal(set); slot >= 0 && slot < w.Replicas {
			s.slots[slot] = pod
		} else {
			s.condemned = append(s.condemned, pod)
		}
	}
	slices.SortFunc(s.condemned, func(a, b cluster.PodID) int { return cmp.Compare(m.State.Pods[b].Ordinal, m.State.Pods[a].Ordinal) })
	return s
}

// Sync implements controller.Controller.
func (Controller) Sync(m *controller.Manager, id cluster.WorkloadID, _ choice.Chooser) {
	s := read(m, id)
	if s.createMissing() && s.deleteCondemned() && s.set.Spec.UpdateStrategy.Type != appsv1.OnDeleteStatefulSetStrategyType {
		s.update()
	}
	if s.updatedAndReady() {
		s.w.Status.Rolling = s.w.Status.Rolling && !s.doneFrom(0)
		if s.set.Spec.UpdateStrategy.Type != appsv1.OnDeleteStatefulSetStrategyType || s.State.Kubernetes.Has(kubeversion.OnDeleteAdvancesRevision) {
			s.w.Status.Current = s.w.WorkloadSpec
		}
	}
	updateCurrentReplicas(m.State, id)
}

func (s *statefulSet) isAvailable(pod cluster.PodID) bool {
	return pod != cluster.NoPod && s.State.Available(&s.State.Pods[pod], s.w.MinReady)
}

func (s *statefulSet) outdated(pod cluster.PodID) bool {
	return pod != cluster.NoPod && !s.State.Pods[pod].Terminating && s.State.Pods[pod].Revision != s.w.Revision
}

// partition is the first slot that a rollout touches.
func (s *statefulSet) partition() int {
	return min(int(ptr.Deref(rollingUpdate(s.set).Partition, 0)), len(s.slots))
}

func (s *statefulSet) doneFrom(slot int) bool {
	return !slices.ContainsFunc(s.slots[slot:], func(pod cluster.PodID) bool { return !s.isAvailable(pod) || s.outdated(pod) })
}

// createMissing creates missing pods, and reports whether the sync may go on.
func (s *statefulSet) createMissing() bool {
	for slot, pod := range s.slots {
		if pod == cluster.NoPod {
			r := requestFor(s.Manager, s.id, int32(slot))
			if s.keepsCurrentRevision(slot) {
				r.Spec = s.w.Status.Current
			}
			if err := createClaims(s.State, s.w.WorkloadSpec, r.Name); err != nil {
				s.Refuse(s.id, err.Error())
				return false
			}
			if !s.Create(r) {
				return false
			}
		}
		if s.ordered && !s.isAvailable(pod) {
			return false
		}
	}
	return true
}

// deleteCondemned deletes pods beyond the replicas, and reports whether the sync may go on.
func (s *statefulSet) deleteCondemned() bool {
	firstDown := cluster.NoPod
	for _, pod := range s.condemned {
		if !s.isAvailable(pod) {
			firstDown = pod
		}
	}
	for _, pod := range s.condemned {
		p := &s.State.Pods[pod]
		if !p.Terminating && (!s.ordered || s.isAvailable(pod) || pod == firstDown) {
			if retention(s.set).WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType {
				deleteClaims(s.Manager, s.w.WorkloadSpec, p.Name)
			}
			s.State.DeletePod(pod, cluster.Deleted)
		}
		if s.ordered {
			return false
		}
	}
	return true
}

// update deletes outdated pods from the highest ordinal down, within maxUnavailable. With
// parallel management, those that are down already go first and cost nothing.
func (s *statefulSet) update() {
	if !s.State.Kubernetes.Has(kubeversion.MaxUnavailableStatefulSet) {
		s.updateOneByOne()
		return
	}
	allowed := max(controller.Share(rollingUpdate(s.set).MaxUnavailable, s.w.Replicas, false), 1)
	for _, pod := range s.slots {
		if !s.isAvailable(pod) {
			allowed--
		}
	}
	for slot := len(s.slots) - 1; slot >= s.partition(); slot-- {
		pod := s.slots[slot]
		if free := !s.ordered && !s.isAvailable(pod); s.outdated(pod) && (free || allowed > 0) {
			if !free {
				allowed--
			}
			s.State.DeletePod(pod, cluster.Deleted)
			s.slots[slot] = cluster.NoPod
		}
	}
}

// updateOneByOne deletes the highest outdated pod, once all above it are available.
func (s *statefulSet) updateOneByOne() {
	for slot := len(s.slots) - 1; slot >= s.partition(); slot-- {
		pod := s.slots[slot]
		if s.outdated(pod) {
			s.State.DeletePod(pod, cluster.Deleted)
			s.slots[slot] = cluster.NoPod
			return
		}
		running := pod != cluster.NoPod && s.State.Pods[pod].Running()
		if !running || !s.isAvailable(pod) && s.State.Kubernetes.Has(kubeversion.StatefulSetUpdateAwaitsMinReady) {
			return
		}
	}
}

// DescribeRollout implements controller.Controller.
func (Controller) DescribeRollout(m *controller.Manager, id cluster.WorkloadID, r *controller.Rollout) {
	s := read(m, id)
	r.Bounds = "it replaces a pod only while enough others are available"
	r.Waiting = s.w.MinReady > 0 && s.waitsForTime()
	if s.set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		r.Held = controller.HeldOnDelete
	} else if s.partition() > 0 && s.doneFrom(s.partition()) {
		r.Held = fmt.Sprintf("its partition is %d", s.partition())
	}
}

// waitsForTime counts outdated pods too. An ordered set waits for one pod at a time.
func (s *statefulSet) waitsForTime() bool {
	for _, pod := range slices.Concat(s.slots, s.condemned) {
		if s.isAvailable(pod) {
			continue
		}
		if running := pod != cluster.NoPod && s.State.Pods[pod].Running(); running || s.ordered {
			return running
		}
	}
	return false
}
