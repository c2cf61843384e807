package controller

import (
	"time"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/limits"
)

// NextTimer is the next instant after now at which a controller acts by itself, or cluster.Never.
func (m *Manager) NextTimer() time.Duration {
	next := m.nextTainting()
	for _, p := range m.st.AllPods() {
		next = min(next, p.EvictAt, m.podDeadline(p))
	}
	for id := range m.st.AllWorkloads() {
		next = min(next, m.workloadTimer(id))
	}
	return next
}

// AdvanceTo moves the clock, no further than NextTimer, and wakes what has become due.
func (m *Manager) AdvanceTo(now time.Duration) {
	for id := range m.st.AllWorkloads() {
		if m.workloadTimer(id) <= now {
			m.Wake(id)
		}
	}
	m.nodesChanged = m.nodesChanged || m.nextTainting() <= now
	m.evictionDue = true
}

func (m *Manager) workloadTimer(id cluster.WorkloadID) time.Duration {
	w := &m.st.Workloads[id]
	if w.ControllerKind == cluster.Job {
		return jobDeadline(w)
	}
	next := cluster.Never
	if w.MinReady > 0 {
		for _, p := range m.st.PodsUnder(id) {
			if at := p.ReadySince + w.MinReady; p.Running() && at > m.st.Now {
				next = min(next, at)
			}
		}
	}
	return next
}

func (m *Manager) available(p *cluster.Pod, minReady time.Duration) bool {
	return p.Running() && p.ReadySince+minReady <= m.st.Now
}

// after is some seconds from an instant, or Never if no scenario could last that long.
func after(instant time.Duration, seconds int64) time.Duration {
	if seconds > 2*int64(limits.VirtualTime/time.Second) {
		return cluster.Never
	}
	return instant + time.Duration(max(seconds, 0))*time.Second
}
