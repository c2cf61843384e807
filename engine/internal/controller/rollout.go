package controller

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Rolls reports whether a kind replaces its pods when its template changes.
func Rolls(kind cluster.Kind) bool {
	return kind == cluster.Deployment || kind == cluster.StatefulSet || kind == cluster.DaemonSet
}

// share resolves a bound of a strategy against the replicas.
func share(amount *intstr.IntOrString, replicas int32, roundUp bool) int32 {
	if amount == nil {
		return 0
	}
	return int32(min(cluster.Share(amount, int(replicas), roundUp), 1<<30))
}

// Rollout is how far an unfinished rollout has got.
type Rollout struct {
	// Updated counts the pods that have the new template and are available.
	Updated, Wanted int
	// Waiting means that it may go on once some pod has sat out its minReadySeconds.
	Waiting bool
	// Held names the setting by which users stopped it on purpose, if they did.
	Held string
	// Bounds says what the strategy allows.
	Bounds string
	// OnlySurges means that no old pod may go before a new one is available.
	OnlySurges bool
}

// Rollout describes a workload whose Status.Rolling is set.
func (m *Manager) Rollout(id cluster.WorkloadID) Rollout {
	w := &m.st.Workloads[id]
	r := Rollout{Wanted: int(w.Replicas), Waiting: m.waitsForTime(id)}
	for _, p := range m.st.PodsUnder(id) {
		if p.Revision == w.Revision && m.available(p, w.MinReady) {
			r.Updated++
		}
	}
	const onDelete = "its updateStrategy is OnDelete"
	switch typed := w.Typed.(type) {
	case *appsv1.Deployment:
		d := m.deployment(id)
		r.Bounds = fmt.Sprintf("its strategy allows %d above and %d below its %d replicas", d.surge, d.unavailable, d.replicas)
		r.OnlySurges = d.unavailable == 0 && d.surge > 0
		if typed.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
			r.Bounds = "its strategy is Recreate: no new pod starts until every old one is gone"
		}
		if typed.Spec.Paused {
			r.Held = "it is paused"
		}
	case *appsv1.StatefulSet:
		r.Bounds = "it replaces a pod only while enough others are available"
		if s := m.statefulSet(id); typed.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
			r.Held = onDelete
		} else if s.partition() > 0 && s.doneFrom(s.partition()) {
			r.Held = fmt.Sprintf("its partition is %d", s.partition())
		}
	case *appsv1.DaemonSet:
		r.Bounds = "it moves on to other nodes only as new pods become available"
		if typed.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
			r.Held = onDelete
		}
	}
	return r
}

// waitsForTime leaves out the pods that hold nothing up. Only an ordered StatefulSet waits for an
// outdated pod, and it waits for one pod at a time.
func (m *Manager) waitsForTime(id cluster.WorkloadID) bool {
	w := &m.st.Workloads[id]
	if w.MinReady == 0 {
		return false
	}
	if w.ControllerKind == cluster.StatefulSet {
		if s := m.statefulSet(id); s.ordered {
			pods := slices.Concat(s.slots, s.surplus)
			i := slices.IndexFunc(pods, func(pod cluster.PodID) bool { return !s.up(pod) })
			return i >= 0 && pods[i] != cluster.NoPod && m.st.Pods[pods[i]].Running()
		}
	}
	for _, p := range m.st.PodsUnder(id) {
		if p.Running() && !m.available(p, w.MinReady) && (p.Revision == w.Revision || w.ControllerKind == cluster.StatefulSet) {
			return true
		}
	}
	return false
}
