package scheduler

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Rearrangement tries some placed pods on other nodes. It gives the answers that Fits would give on a
// clone where they had been moved, at a fraction of the cost. Its state must not change meanwhile.
type Rearrangement struct {
	s  *Scheduler
	st *cluster.State
	// nodes have the requests and the count of the pods that are now on them.
	nodes []cluster.Node
	// moves is by pod.
	moves []move
}

type move struct {
	made bool
	to   cluster.NodeID
}

// Rearrange gives nil unless the filters of all those pods read only node specs, room, and pods per domain.
func (s *Scheduler) Rearrange(st *cluster.State, pods []cluster.PodID) *Rearrangement {
	s.follow(st)
	if len(s.nominated) > 0 || slices.ContainsFunc(pods, func(id cluster.PodID) bool { return !s.filterSummary(id).rearrangeable }) {
		return nil
	}
	return &Rearrangement{s, st, slices.Clone(st.Nodes), make([]move, len(st.Pods))}
}

// Clone makes an independent copy.
func (r *Rearrangement) Clone() *Rearrangement {
	return &Rearrangement{r.s, r.st, slices.Clone(r.nodes), slices.Clone(r.moves)}
}

func (r *Rearrangement) nodeOf(pod cluster.PodID) cluster.NodeID {
	if m := r.moves[pod]; m.made {
		return m.to
	}
	return r.st.Pods[pod].Node
}

// Free is the room that a node has now.
func (r *Rearrangement) Free(node cluster.NodeID) cluster.Room { return r.nodes[node].Free() }

// Move puts any pod on a node, or for NoNode takes it off its own.
func (r *Rearrangement) Move(pod cluster.PodID, to cluster.NodeID) {
	count := func(node cluster.NodeID, times int64) {
		if node != cluster.NoNode {
			r.nodes[node].Requested.Add(&r.st.Pods[pod].Template.Requests, times)
			r.nodes[node].PodCount += times
		}
	}
	count(r.nodeOf(pod), -1)
	count(to, 1)
	r.moves[pod] = move{true, to}
}

// Fits is for one of the pods that were given to Rearrange, while it is on no node.
func (r *Rearrangement) Fits(pod cluster.PodID, node cluster.NodeID) bool {
	s := r.s
	s.follow(r.st)
	if summary := s.filterSummary(pod); summary.onlyRoom {
		s.work++
		free, needs := r.Free(node), summary.template.Needs()
		return free.Covers(&needs) && !slices.ContainsFunc(summary.columns, func(c *specColumn) bool {
			c.refresh(s.nodes)
			return c.rejects(node)
		})
	}
	f := s.findFramework(&r.st.Pods[pod])
	s.frameworks.activate(f, cacheLimit(len(r.nodes)))
	f.examineNew()
	f.refreshColumns()
	f.recount(r)
	f.stale = true
	n := s.at(node)
	n.node = &r.nodes[node]
	return f.runFilterPlugins(n) == success
}

// filterSummary is what a pod's filters read. It spares most pods a visit to their framework, which is large.
type filterSummary struct {
	// It holds for a pod with this template and owner.
	template *cluster.Template
	owner    cluster.WorkloadID

	rearrangeable bool
	// onlyRoom means that the filters want the room that the template Needs, and a node that no column rejects.
	onlyRoom bool
	columns  []*specColumn
}

func (s *Scheduler) filterSummary(id cluster.PodID) *filterSummary {
	pod := &s.st.Pods[id]
	if pod.Pinned != cluster.NoNode {
		return &filterSummary{}
	}
	if int(id) >= len(s.summaries) {
		s.summaries = extended(s.summaries, len(s.st.Pods))
	}
	summary := &s.summaries[id]
	if summary.template != pod.Template || summary.owner != pod.Owner {
		*summary = filterSummary{template: pod.Template, owner: pod.Owner}
		if f := s.findFramework(pod); f != nil {
			f.summarize(summary)
		}
	}
	return summary
}

func (f *framework) summarize(summary *filterSummary) {
	f.examineNew()
	filtersByCounts := slices.ContainsFunc(f.counts, func(t *domainCounts) bool { return t.scope != scoresOnly })
	// A node that is removed changes a minimumCount, and a pod that moves gets other bound labels.
	summary.rearrangeable = f.sameForEachPod() && len(f.preEnqueues)+len(f.preFilters) == 0 && !(filtersByCounts && f.readsBoundLabels) &&
		!slices.ContainsFunc(f.counts, func(t *domainCounts) bool { return t.minimum != nil })
	summary.onlyRoom = !filtersByCounts && len(f.nodeFilters) == 1 && f.room != nil && f.room.sufficient
	// Most pods have the same ones, and one list stays in the processor's cache.
	if !slices.Equal(f.s.summaryColumns, f.filterColumns) {
		f.s.summaryColumns = f.filterColumns
	}
	summary.columns = f.s.summaryColumns
}
