package controller

import "github.com/schedtest/sched-test/engine/internal/cluster"

// CreateExtra makes one pod more than a workload wants, to see whether it would fit. No controller
// may run afterwards. It gives NoPod and the reason if there can be no such pod.
func (m *Manager) CreateExtra(id cluster.WorkloadID) (cluster.PodID, string) {
	w := &m.State.Workloads[id]
	if w.PodTemplate == noTemplate {
		return cluster.NoPod, w.Refusal
	}
	r, err := m.controllerOf(w.WorkloadSpec).ExtraPod(m, id)
	if err != nil {
		return cluster.NoPod, err.Error()
	}
	if !m.Create(r) {
		return cluster.NoPod, m.State.Workloads[r.Owner].Refusal
	}
	return m.State.Journal[len(m.State.Journal)-1].Pod, ""
}
