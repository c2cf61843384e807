package controller

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Controller runs the workloads of one kind. It is shared by all clones of a cluster, so it keeps
// nothing but caches: what it remembers goes in cluster.Status. Embed Defaults and override what differs.
type Controller interface {
	Kind() cluster.Kind
	// Sync takes a workload one step towards its spec. It is called again after any change to
	// the workload, its pods or its children.
	Sync(m *Manager, id cluster.WorkloadID, ch choice.Chooser)
	// HasTimers is false if NextTimer is cluster.Never for as long as a workload has this spec.
	HasTimers(spec *cluster.WorkloadSpec) bool
	// NextTimer is the next instant at which time alone gives a workload work, or cluster.Never.
	NextTimer(m *Manager, id cluster.WorkloadID) time.Duration
	// PreparePod adds to a new pod what its template lacks.
	PreparePod(pod *corev1.Pod, r PodRequest)
	// PodDeleted sees one of its pods begin to terminate, or go.
	PodDeleted(m *Manager, c *cluster.Change)
	// Finalize runs just before a workload is deleted.
	Finalize(m *Manager, id cluster.WorkloadID)
	// DescribeRollout fills in what depends on the workload's strategy.
	DescribeRollout(m *Manager, id cluster.WorkloadID, r *Rollout)
	// ExtraPod prepares one pod more than a workload wants, for Manager.CreateExtra.
	ExtraPod(m *Manager, id cluster.WorkloadID) (PodRequest, error)
}

// Defaults is embedded in a Controller.
type Defaults struct{}

// HasTimers is true with a minReadySeconds.
func (Defaults) HasTimers(spec *cluster.WorkloadSpec) bool { return spec.MinReady > 0 }

// NextTimer is when the next pod has been ready for minReadySeconds.
func (Defaults) NextTimer(m *Manager, id cluster.WorkloadID) time.Duration {
	next := cluster.Never
	if minReady := m.State.Workloads[id].MinReady; minReady > 0 {
		for _, p := range m.State.PodsUnder(id) {
			if at := p.ReadySince + minReady; p.Running() && at > m.State.Now {
				next = min(next, at)
			}
		}
	}
	return next
}

// PreparePod adds nothing.
func (Defaults) PreparePod(*corev1.Pod, PodRequest) {}

// PodDeleted does nothing.
func (Defaults) PodDeleted(*Manager, *cluster.Change) {}

// Finalize does nothing.
func (Defaults) Finalize(*Manager, cluster.WorkloadID) {}

// DescribeRollout adds nothing.
func (Defaults) DescribeRollout(*Manager, cluster.WorkloadID, *Rollout) {}

// ExtraPod is a numbered pod from the workload's template.
func (Defaults) ExtraPod(m *Manager, id cluster.WorkloadID) (PodRequest, error) {
	return m.NewRequest(id, m.takeName(m.podSeries(id))), nil
}
