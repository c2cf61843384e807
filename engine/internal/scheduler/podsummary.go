package scheduler

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// podSummary is what a Rearrangement needs of a pod. Scale-down moves each pod at every scan, and its
// record, template and framework are too large to stay in the processor's cache.
type podSummary struct {
	// switches is that of the scheduler when this was last true of its state, or 0.
	switches   int64
	node       cluster.NodeID
	takes      cluster.Room
	takesOther bool
	// filters is nil until it is needed. It holds for a pod with this unbound template and owner.
	filters  *filterSummary
	template *cluster.Template
	owner    cluster.WorkloadID
}

// filterSummary is what a pod's filters read.
type filterSummary struct {
	rearrangeable bool
	// onlyRoom means that the filters want only the room that the pod needs, on a node that no column
	// rejects and no rival is near.
	onlyRoom bool
	columns  []*specColumn
	rivals   []rival
}

// rival is the ID of an unbound template whose pods keep a pod out of their domains.
type rival struct {
	template int32
	topology *topology
}

// podList has the pods of an unbound template, and of those that binding has made of it.
type podList struct {
	// switches is that of the scheduler when this was last true of its state, or 0.
	switches int64
	pods     []cluster.PodID
}

// forgetSummaries is for the pods that have changed.
func (s *Scheduler) forgetSummaries(changes []cluster.Change) {
	forgetPodsOf := func(t *cluster.Template) {
		if t != nil && int(t.Unbound.ID) < len(s.podLists) {
			s.podLists[t.Unbound.ID].switches = 0
		}
	}
	for i := 0; i < len(changes) && len(s.summaries)+len(s.podLists) > 0; i++ {
		c := &changes[i]
		if c.Pod != cluster.NoPod && int(c.Pod) < len(s.summaries) {
			s.summaries[c.Pod].switches = 0
		}
		forgetPodsOf(c.Template)
		forgetPodsOf(c.Was)
	}
}

func (s *Scheduler) podsOf(unbound int32) []cluster.PodID {
	if int(unbound) >= len(s.podLists) {
		s.podLists = extended(s.podLists, len(s.templates.all))
	}
	list := &s.podLists[unbound]
	if list.switches != s.switches {
		list.switches, list.pods = s.switches, list.pods[:0]
		add := func(template int32) {
			for id := range s.st.PodsWithID(template) {
				list.pods = append(list.pods, id)
			}
		}
		add(unbound)
		for _, bound := range s.st.BoundFrom(unbound) {
			add(bound)
		}
	}
	return list.pods
}

func (s *Scheduler) podSummary(id cluster.PodID) *podSummary {
	if int(id) >= len(s.summaries) {
		s.summaries = extended(s.summaries, len(s.st.Pods))
	}
	summary := &s.summaries[id]
	if summary.switches == s.switches {
		return summary
	}
	pod := &s.st.Pods[id]
	if t := pod.Template.Unbound; summary.template != t || summary.owner != pod.Owner {
		*summary = podSummary{takes: t.Takes(), takesOther: len(t.Requests.Other) > 0, template: t, owner: pod.Owner}
	}
	summary.switches, summary.node = s.switches, pod.Node
	return summary
}

func (s *Scheduler) filterSummary(id cluster.PodID) *filterSummary {
	summary := s.podSummary(id)
	if summary.filters == nil {
		summary.filters = &filterSummary{}
		if pod := &s.st.Pods[id]; pod.Pinned == cluster.NoNode {
			if f := s.findFramework(pod); f != nil {
				summary.filters = f.summarize()
			}
		}
	}
	return summary.filters
}

func (f *framework) summarize() *filterSummary {
	if f.summary == nil || f.summarized != len(f.templatesToExamine()) {
		f.examineNew()
		f.summary, f.summarized = f.newSummary(), f.examined
	}
	return f.summary
}

func (f *framework) newSummary() *filterSummary {
	filtersByCounts := slices.ContainsFunc(f.counts, func(t *domainCounts) bool { return t.scope != scoresOnly })
	summary := &filterSummary{columns: f.filterColumns}
	// A node that is removed changes a minimumCount, and a pod that moves gets other bound labels.
	summary.rearrangeable = f.sameForEachPod() && len(f.preEnqueues)+len(f.preFilters) == 0 && (!filtersByCounts || !f.readsBoundLabels) &&
		!slices.ContainsFunc(f.counts, func(t *domainCounts) bool { return t.minimum != nil })
	summary.onlyRoom = summary.rearrangeable && len(f.nodeFilters) == 1 && f.room != nil && f.room.sufficient && (!filtersByCounts || !f.countsWithoutFilter) &&
		!slices.ContainsFunc(f.counts, func(t *domainCounts) bool { return t.scope == everyNode })
	for _, related := range f.related {
		for _, c := range related.contributions {
			if r := (rival{related.template.ID, c.counts.topology}); c.counts.scope == ownDomain && !slices.Contains(summary.rivals[max(len(summary.rivals)-1, 0):], r) {
				summary.rivals = append(summary.rivals, r)
			}
		}
	}
	if !summary.onlyRoom || len(summary.rivals) > 0 {
		return summary
	}
	// Most pods have the same summary.
	if last := f.s.plainSummary; last == nil || !slices.Equal(last.columns, summary.columns) {
		f.s.plainSummary = summary
	}
	return f.s.plainSummary
}
