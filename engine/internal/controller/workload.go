package controller

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Put creates a workload or updates it. Without replicas it keeps the live count.
func (m *Manager) Put(o *api.Object, replicas *int32) cluster.WorkloadID {
	id := m.Register(o, replicas, cluster.NoWorkload)
	m.Wake(id)
	if m.State.Workloads[id].Traits().Bare {
		m.WakeLooseSets()
	}
	for _, referrer := range m.referrers {
		if r := &m.State.Workloads[referrer]; !r.Gone && ReferredKey(r.Object) == o.Key {
			m.Wake(m.Register(r.Object, nil, cluster.NoWorkload))
		}
	}
	return id
}

// Register is Put for a workload that a controller makes or a snapshot shows. It wakes nothing.
func (m *Manager) Register(o *api.Object, replicas *int32, parent cluster.WorkloadID) cluster.WorkloadID {
	spec := m.SpecOf(o)
	refers := admission.WorkloadRef(o) != ""
	if refers {
		spec = m.withReferredTemplate(spec)
	}
	var old *cluster.WorkloadSpec
	if id := m.State.WorkloadAt(o.Key); id != cluster.NoWorkload {
		old = m.State.Workloads[id].WorkloadSpec
	}
	id := m.State.PutWorkload(spec, parent)
	w := &m.State.Workloads[id]
	if old == nil {
		w.Status.Current, w.Status.Since = spec, cluster.Never
		if w.Traits().Scalable || w.Traits().Bare {
			w.Replicas = 1
		}
	} else if old.Revision != spec.Revision && old.PodTemplate != noTemplate && w.Traits().RollsOut {
		w.Status.Rolling = true
	}
	w.Replicas = ptr.Deref(replicas, w.Replicas)
	listIf(&m.perNode, id, w.Traits().PerNode)
	listIf(&m.looseSets, id, w.ControllerKind == cluster.ReplicaSet && w.Parent == cluster.NoWorkload)
	listIf(&m.referrers, id, refers)
	listIf(&m.timed, id, m.controllerOf(spec).HasTimers(spec))
	listIf(&m.cronJobs, id, w.Traits().StartsJobs)
	return id
}

func listIf(list *[]cluster.WorkloadID, id cluster.WorkloadID, belongs bool) {
	if belongs && !slices.Contains(*list, id) {
		*list = append(*list, id)
	}
}

// PerNode lists the DaemonSets. Some may be gone.
func (m *Manager) PerNode() []cluster.WorkloadID { return m.perNode }

// CronJobs lists the workloads that start Jobs, in the order of their arrival. Some may be gone.
func (m *Manager) CronJobs() []cluster.WorkloadID { return m.cronJobs }

// LooseSets lists the ReplicaSets that came without an owner. Some may be gone, or adopted.
func (m *Manager) LooseSets() []cluster.WorkloadID { return m.looseSets }

// WakeLooseSets lets those ReplicaSets look for bare pods to adopt.
func (m *Manager) WakeLooseSets() {
	for _, set := range m.looseSets {
		m.Wake(set)
	}
}

// Adopt gives a parent to a workload that has none.
func (m *Manager) Adopt(id, parent cluster.WorkloadID) {
	m.State.SetParent(id, parent)
	slices.SortFunc(m.dirty, m.syncsLater)
}

// Scale sets the replicas of a scalable workload.
func (m *Manager) Scale(id cluster.WorkloadID, replicas int32) {
	m.State.Workloads[id].Replicas = replicas
	m.Wake(id)
}

// Remove deletes a workload with all that it owns.
func (m *Manager) Remove(id cluster.WorkloadID) {
	w := &m.State.Workloads[id]
	if w.Parent != cluster.NoWorkload {
		m.Wake(w.Parent)
	}
	m.controllerOf(w.WorkloadSpec).Finalize(m, id)
	m.State.RemoveWorkload(id)
	if i := slices.Index(m.timed, id); i >= 0 {
		// Clones share the list.
		m.timed = slices.Concat(m.timed[:i], m.timed[i+1:])
	}
}
