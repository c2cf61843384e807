package controller

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Share resolves a bound of a strategy against the replicas.
func Share(amount *intstr.IntOrString, replicas int32, roundUp bool) int32 {
	if amount == nil {
		return 0
	}
	return int32(min(cluster.Share(amount, int(replicas), roundUp), 1<<30))
}

// SurgeAndUnavailable resolves both bounds of a rolling update, as ResolveFenceposts and MaxUnavailable
// do in pkg/controller/deployment/util.
func SurgeAndUnavailable(maxSurge, maxUnavailable *intstr.IntOrString, replicas int32) (surge, unavailable int32) {
	surge, unavailable = Share(maxSurge, replicas, true), Share(maxUnavailable, replicas, false)
	if surge == 0 && unavailable == 0 {
		unavailable = 1
	}
	return surge, min(unavailable, replicas)
}

// Rollout is how far an unfinished rollout has got.
type Rollout struct {
	// Updated counts the pods that have the new template and are available.
	Updated, Wanted int
	// Waiting means that it may go on once some pod has started, stopped or sat out its minReadySeconds.
	Waiting bool
	// Held names the setting by which users stopped it on purpose, if they did.
	Held string
	// Bounds says what the strategy allows.
	Bounds string
	// Fix is a change to the strategy that would need less room, if OnlySurges does not tell.
	Fix string
	// OnlySurges means that no old pod may go before a new one is available.
	OnlySurges bool
}

// Rollout describes a workload whose Status.Rolling is set.
func (m *Manager) Rollout(id cluster.WorkloadID) Rollout {
	w := &m.State.Workloads[id]
	r := Rollout{Wanted: int(w.Replicas)}
	for _, p := range m.State.PodsUnder(id) {
		switch {
		case p.Revision != w.Revision:
		case m.State.Available(p, w.MinReady):
			r.Updated++
		case p.Running() && w.MinReady > 0:
			r.Waiting = true
		}
	}
	m.controllerOf(w.WorkloadSpec).DescribeRollout(m, id, &r)
	r.Waiting = r.Waiting || m.waitsForKubelet(id)
	return r
}

// waitsForKubelet reports whether a workload has a pod that is starting or stopping, or lacks one
// while another pod does, which may bring it room.
func (m *Manager) waitsForKubelet(id cluster.WorkloadID) bool {
	st := m.State
	lacks := st.Refusal(id) != ""
	for _, p := range st.PodsUnder(id) {
		if st.InTransit(p) {
			return true
		}
		lacks = lacks || p.Pending() || p.Blocked == cluster.VolumeInUse
	}
	if lacks {
		for _, p := range st.AllPods() {
			if st.InTransit(p) && (p.Terminating || st.Workloads[st.Top(p.Owner)].Status.Rolling) {
				return true
			}
		}
	}
	return false
}

// HeldOnDelete is Rollout.Held for a StatefulSet or a DaemonSet that replaces no pod by itself.
const HeldOnDelete = "its updateStrategy is OnDelete"
