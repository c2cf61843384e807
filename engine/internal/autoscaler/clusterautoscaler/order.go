package clusterautoscaler

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// sizedPod has what pods are ordered by, so that a sort seldom looks at their records.
type sizedPod struct {
	cpu, memory int64
	owner       string
	id          cluster.PodID
}

func sizeOf(st *cluster.State, id cluster.PodID) sizedPod {
	p := &st.Pods[id]
	return sizedPod{p.Template.Requests.CPU, p.Template.Requests.Memory, st.Workloads[p.Owner].Name, id}
}

// compareSize puts the larger pod first, and those of one owner together.
func (p *sizedPod) compareSize(q *sizedPod) int {
	switch {
	case p.cpu != q.cpu:
		return cmp.Compare(q.cpu, p.cpu)
	case p.memory != q.memory:
		return cmp.Compare(q.memory, p.memory)
	}
	return strings.Compare(p.owner, q.owner)
}

func sortLargestFirst(st *cluster.State, pods []sizedPod) {
	slices.SortFunc(pods, func(p, q sizedPod) int {
		if order := p.compareSize(&q); order != 0 {
			return order
		}
		return st.ComparePods(p.id, q.id)
	})
}

// replicas are pods of one template and owner that are neighbours in a list.
type replicas struct {
	rank  float64
	first sizedPod
	pods  []cluster.PodID
}

func compareReplicas(a, b *replicas) int {
	if a.rank != b.rank {
		return cmp.Compare(b.rank, a.rank)
	}
	return a.first.compareSize(&b.first)
}

// sortedByRank orders pods by a rank, highest first, and then as sortLargestFirst does.
func sortedByRank(st *cluster.State, pods []cluster.PodID, rank func(*cluster.Template) float64) []cluster.PodID {
	sorted := make([]cluster.PodID, 0, len(pods))
	var groups []*replicas
	for len(pods) > 0 {
		first, count := &st.Pods[pods[0]], 1
		for count < len(pods) && st.Pods[pods[count]].Template == first.Template && st.Pods[pods[count]].Owner == first.Owner {
			count++
		}
		groups, pods = append(groups, &replicas{rank(first.Template), sizeOf(st, pods[0]), pods[:count]}), pods[count:]
	}
	slices.SortFunc(groups, compareReplicas)
	tiedFrom := 0
	for i, group := range groups {
		if sorted = append(sorted, group.pods...); i+1 == len(groups) || compareReplicas(group, groups[i+1]) != 0 {
			st.SortPods(sorted[tiedFrom:])
			tiedFrom = len(sorted)
		}
	}
	return sorted
}
