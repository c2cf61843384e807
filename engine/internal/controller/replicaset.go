package controller

import (
	"math/bits"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

func (m *Manager) syncReplicaSet(id cluster.WorkloadID, ch choice.Chooser) {
	w := &m.st.Workloads[id]
	if w.Parent == cluster.NoWorkload {
		m.adoptPods(id)
	}
	stem := m.st.Workloads[m.st.Top(id)].Name
	for w.Active < w.Replicas {
		if !m.createNumbered(id, stem) {
			return
		}
	}
	if w.Active > w.Replicas {
		m.deleteLowest(id, int(w.Active-w.Replicas), m.replicaRank(id), ch)
	}
}

// adoptPods takes over the bare pods that a ReplicaSet selects.
func (m *Manager) adoptPods(id cluster.WorkloadID) {
	w := &m.st.Workloads[id]
	var strays []cluster.PodID
	for t := range m.st.Matching(w.Namespace, w.Selector) {
		for pod, p := range m.st.PodsWith(t) {
			if owner := &m.st.Workloads[p.Owner]; owner.ControllerKind == cluster.BarePod && owner.Controller == "" && !p.Terminating {
				strays = append(strays, pod)
			}
		}
	}
	m.st.SortPods(strays)
	for _, pod := range strays {
		bare := m.st.Pods[pod].Owner
		m.st.SetOwner(pod, id)
		m.st.RemoveWorkload(bare)
	}
}

// rank says how readily a pod is deleted: lower, field by field, goes first.
type rank [4]int64

// replicaRank is the order of a ReplicaSet: unplaced, not ready, lower deletion cost, more
// related pods on the node, ready for less long or else younger. Ages count in powers of two.
func (m *Manager) replicaRank(id cluster.WorkloadID) func(*cluster.Pod) rank {
	// Unplaced pods count at index 0.
	related := make([]int32, len(m.st.Nodes)+1)
	if parent := m.st.Workloads[id].Parent; parent != cluster.NoWorkload {
		for _, p := range m.st.PodsUnder(parent) {
			if !p.Terminating {
				related[p.Node+1]++
			}
		}
	}
	bucket := func(since time.Duration) int64 { return int64(bits.Len64(uint64(max(m.st.Now-since, 0)))) }
	return func(p *cluster.Pod) rank {
		var cost int64
		if written, has := p.Template.Pod.Annotations[corev1.PodDeletionCost]; has {
			cost, _ = strconv.ParseInt(written, 10, 32)
		}
		r := rank{progress(p), cost, -int64(related[p.Node+1]), bucket(p.Created)}
		if p.Ready {
			r[3] = bucket(p.ReadySince)
		}
		return r
	}
}

func progress(p *cluster.Pod) int64 {
	switch {
	case p.Pending():
		return 0
	case !p.Ready:
		return 1
	default:
		return 2
	}
}

// deleteLowest deletes count of a workload's pods. They are ranked once, before any goes.
func (m *Manager) deleteLowest(id cluster.WorkloadID, count int, rankOf func(*cluster.Pod) rank, ch choice.Chooser) {
	type ranked struct {
		pod  cluster.PodID
		rank rank
	}
	var pods []ranked
	for pod, p := range m.st.PodsOf(id) {
		if !p.Terminating {
			r := rankOf(p)
			if count == 1 && len(pods) > 0 {
				// A rollout of one pod at a time needs only the lowest rank.
				if order := slices.Compare(r[:], pods[0].rank[:]); order > 0 {
					continue
				} else if order < 0 {
					pods = pods[:0]
				}
			}
			pods = append(pods, ranked{pod, r})
		}
	}
	slices.SortFunc(pods, func(a, b ranked) int { return slices.Compare(a.rank[:], b.rank[:]) })
	tie := choice.Tie{Kind: choice.ScaleDown, What: m.st.Workloads[m.st.Top(id)].Ref()}
	for count > 0 && len(pods) > 0 {
		var equal []cluster.PodID
		for lowest := pods[0].rank; len(pods) > 0 && pods[0].rank == lowest; pods = pods[1:] {
			equal = append(equal, pods[0].pod)
		}
		m.takeSome(ch, tie, equal, count, func(pod cluster.PodID) { m.st.DeletePod(pod, cluster.Deleted) })
		count -= len(equal)
	}
}
