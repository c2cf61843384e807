package scheduler

import "github.com/schedtest/sched-test/engine/internal/cluster"

// Rejection is one reason that a plugin gives against a node.
type Rejection struct {
	Plugin, Reason string
	// Everywhere marks one by PreFilter, which holds for every node.
	Everywhere bool
}

// Rejections lists all that keeps a pending pod off a node, where a cycle stops at the first plugin.
// It gives none for a pod that is not scheduled at all.
func (s *Scheduler) Rejections(st *cluster.State, pod cluster.PodID, node cluster.NodeID) (all []Rejection) {
	f := s.begin(st, pod)
	switch {
	case f == nil || f.gate != "":
		return nil
	case f.rejection != "":
		return []Rejection{{Plugin: s.config.registry[f.rejectedBy].name, Reason: f.rejection, Everywhere: true}}
	}
	n := s.at(node)
	f.moveNominatedPods(n, 1)
	for _, filter := range f.filters {
		if n.reasons = n.reasons[:0]; filter.plugin.Filter(n) != success {
			for _, reason := range n.reasons {
				all = append(all, Rejection{Plugin: s.config.registry[filter.id].name, Reason: reason})
			}
		}
	}
	return all
}
