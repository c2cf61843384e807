package controller

import (
	appsv1 "k8s.io/api/apps/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// CreateExtra makes one pod more than a workload wants, to see whether it would fit. No controller
// may run afterwards. It gives NoPod and the reason if there can be no such pod.
func (m *Manager) CreateExtra(id cluster.WorkloadID) (cluster.PodID, string) {
	switch w := &m.st.Workloads[id]; {
	case w.PodTemplate == noTemplate:
		return cluster.NoPod, w.Refusal
	case w.ControllerKind == cluster.DaemonSet:
		return cluster.NoPod, "a DaemonSet has one pod on each node"
	case w.ControllerKind == cluster.Deployment:
		d := m.deployment(id)
		d.ensureLatest()
		id = d.latest
	}
	w := &m.st.Workloads[id]
	o := order{owner: id, spec: w.WorkloadSpec, pinned: cluster.NoNode}
	if set, ok := w.Typed.(*appsv1.StatefulSet); ok {
		o.ordinal = firstOrdinal(set) + w.Replicas
		o.name, w.Replicas = numbered(w.Name, o.ordinal), w.Replicas+1
		if err := m.createSetClaims(set, w.WorkloadSpec, o.name); err != nil {
			return cluster.NoPod, err.Error()
		}
	} else {
		names := series{namespace: w.Namespace, name: m.st.Workloads[m.st.Top(id)].Name}
		var number int32
		o.name, number = m.nextName(names)
		m.takeName(names, number)
		if w.ControllerKind == cluster.BarePod && w.Live {
			o.spec = m.unplaced(o.spec)
		}
	}
	if !m.create(o) {
		return cluster.NoPod, w.Refusal
	}
	return m.st.Journal[len(m.st.Journal)-1].Pod, ""
}
