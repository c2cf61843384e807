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

// Replacement is the template of the pod that is made if one is lost, or nil if it is not made again.
func (m *Manager) Replacement(p *cluster.Pod) (*cluster.Template, error) {
	w := &m.State.Workloads[p.Owner]
	r := m.NewRequest(p.Owner, p.Name)
	if r.Ordinal = p.Ordinal; !w.Traits().Bare {
		return m.Admit(r)
	}
	if w.Controller == "" {
		return nil, nil
	}
	// ExtraPod uses up a name.
	scratch := m.Clone(m.Host).(*Manager)
	r, err := m.controllerOf(w.WorkloadSpec).ExtraPod(scratch, p.Owner)
	if err != nil {
		return nil, err
	}
	return m.Admit(r)
}
