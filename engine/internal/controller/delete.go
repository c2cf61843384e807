package controller

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// Rank says how readily a pod is deleted: lower, field by field, goes first.
type Rank [4]int64

// Progress is 0 for a pod with no node, 1 for one that is not ready, and 2 for one that is.
func Progress(p *cluster.Pod) int64 {
	switch {
	case p.Pending():
		return 0
	case !p.Ready:
		return 1
	default:
		return 2
	}
}

// DeleteLowest deletes count of a workload's pods. They are ranked once, before any goes.
func (m *Manager) DeleteLowest(id cluster.WorkloadID, count int, rankOf func(*cluster.Pod) Rank, ch choice.Chooser) {
	type ranked struct {
		pod  cluster.PodID
		rank Rank
	}
	var pods []ranked
	for pod, p := range m.State.PodsOf(id) {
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
	tie := choice.Tie{Kind: choice.ScaleDown, What: m.State.Workloads[m.State.Top(id)].Ref()}
	for count > 0 && len(pods) > 0 {
		var equal []cluster.PodID
		for lowest := pods[0].rank; len(pods) > 0 && pods[0].rank == lowest; pods = pods[1:] {
			equal = append(equal, pods[0].pod)
		}
		loop.ChooseN(m.Host, ch, tie, equal, count, func(pod cluster.PodID) { m.State.DeletePod(pod, cluster.Deleted) })
		count -= len(equal)
	}
}
