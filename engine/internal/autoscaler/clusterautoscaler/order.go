package clusterautoscaler

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// sizedPod has what pods are ordered by, so that a sort seldom looks at their records.
type sizedPod struct {
	rank        float64
	cpu, memory int64
	owner       string
	id          cluster.PodID
}

func sizeOf(st *cluster.State, id cluster.PodID) sizedPod {
	p := &st.Pods[id]
	return sizedPod{cpu: p.Template.Requests.CPU, memory: p.Template.Requests.Memory, owner: st.Workloads[p.Owner].Name, id: id}
}

// compare puts the higher rank first, and then the larger pod, with those of one owner together.
func (p *sizedPod) compare(st *cluster.State, q *sizedPod) int {
	switch {
	case p.rank != q.rank:
		return cmp.Compare(q.rank, p.rank)
	case p.cpu != q.cpu:
		return cmp.Compare(q.cpu, p.cpu)
	case p.memory != q.memory:
		return cmp.Compare(q.memory, p.memory)
	case p.owner != q.owner:
		return strings.Compare(p.owner, q.owner)
	}
	return st.ComparePods(p.id, q.id)
}

func largestFirst(st *cluster.State, a, b cluster.PodID) int {
	p, q := sizeOf(st, a), sizeOf(st, b)
	return p.compare(st, &q)
}

// sortByRank orders pods by a rank, highest first, and then as largestFirst does.
func sortByRank(st *cluster.State, pods []cluster.PodID, rank func(*cluster.Template) float64) {
	sized := make([]sizedPod, len(pods))
	for i, id := range pods {
		sized[i] = sizeOf(st, id)
		sized[i].rank = rank(st.Pods[id].Template)
	}
	slices.SortFunc(sized, func(p, q sizedPod) int { return p.compare(st, &q) })
	for i := range sized {
		pods[i] = sized[i].id
	}
}
