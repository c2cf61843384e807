// Package replicaset keeps a number of pods running. It follows pkg/controller/replicaset/replica_set.go.
package replicaset

import (
	"math/bits"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
)

// Controller implements controller.Controller.
type Controller struct{ controller.Defaults }

// Kind implements controller.Controller.
func (Controller) Kind() cluster.Kind { return cluster.ReplicaSet }

// Sync implements controller.Controller.
func (Controller) Sync(m *controller.Manager, id cluster.WorkloadID, ch choice.Chooser) {
	w := &m.State.Workloads[id]
	if w.Parent == cluster.NoWorkload {
		adoptPods(m, id)
	}
	for w.Active < w.Replicas {
		if !m.CreateNumbered(id) {
			return
		}
	}
	if w.Active > w.Replicas {
		m.DeleteLowest(id, int(w.Active-w.Replicas), replicaRank(m, id), ch)
	}
}

// adoptPods takes over the bare pods that a ReplicaSet selects.
func adoptPods(m *controller.Manager, id cluster.WorkloadID) {
	w := &m.State.Workloads[id]
	var strays []cluster.PodID
	for t := range m.State.Matching(w.Namespace, w.Selector) {
		for pod, p := range m.State.PodsWith(t) {
			if owner := &m.State.Workloads[p.Owner]; owner.OwnerTraits().Bare && !p.Terminating {
				strays = append(strays, pod)
			}
		}
	}
	m.State.SortPods(strays)
	for _, pod := range strays {
		bare := m.State.Pods[pod].Owner
		m.State.SetOwner(pod, id)
		m.State.RemoveWorkload(bare)
	}
}

// replicaRank follows ActivePodsWithRanks in pkg/controller/controller_utils.go: unplaced, not ready,
// lower deletion cost, more related pods on the node, ready for less long or else younger.
// Ages count in powers of two.
func replicaRank(m *controller.Manager, id cluster.WorkloadID) func(*cluster.Pod) controller.Rank {
	related := map[cluster.NodeID]int32{}
	if parent := m.State.Workloads[id].Parent; parent != cluster.NoWorkload {
		for _, p := range m.State.PodsUnder(parent) {
			if !p.Terminating {
				related[p.Node]++
			}
		}
	}
	bucket := func(since time.Duration) int64 { return int64(bits.Len64(uint64(max(m.State.Now-since, 0)))) }
	return func(p *cluster.Pod) controller.Rank {
		var cost int64
		if written, has := p.Template.Pod.Annotations[corev1.PodDeletionCost]; has {
			cost, _ = strconv.ParseInt(written, 10, 32)
		}
		r := controller.Rank{controller.Progress(p), cost, -int64(related[p.Node]), bucket(p.Created)}
		if p.Ready {
			r[3] = bucket(p.ReadySince)
		}
		return r
	}
}
