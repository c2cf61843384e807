package check

import (
	"iter"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// shortfall is how far a workload is from what it asks for.
type shortfall struct {
	// placed is about the pods on healthy nodes, and updated about those that have the newest template.
	placed, updated progress
	// pending counts the pods that wait for a node or are blocked on one, and blocked the latter.
	pending, blocked int
	// unchecked means that the simulation cannot tell whether some pod would get a node.
	unchecked bool
}

type progress struct{ have, lack int }

// worseThan takes both counts in: from 3 of 4 to 0 of 1 is worse, though one pod is lacking in each.
func (p progress) worseThan(before progress) bool {
	return p.lack > before.lack || p.lack > 0 && p.have < before.have
}

// orWorse is the worst of two runs. One that lacks nothing excuses nothing.
func (p progress) orWorse(other progress) progress {
	switch {
	case p.lack == 0:
		return other
	case other.lack == 0:
		return p
	default:
		return progress{have: min(p.have, other.have), lack: max(p.lack, other.lack)}
	}
}

func (s shortfall) orWorse(other shortfall) shortfall {
	return shortfall{placed: s.placed.orWorse(other.placed), updated: s.updated.orWorse(other.updated)}
}

// measure counts a Pending pod as placed if it is nobody's fault: the snapshot shows it Pending,
// or the simulation cannot tell whether it would get a node.
func measure(w *sim.World, id cluster.WorkloadID) (s shortfall) {
	st := w.State
	for pod, p := range st.PodsUnder(id) {
		switch {
		case p.Pending() && p.Origin != nil:
			s.placed.have++
		case p.Pending() && w.WhyUnchecked(pod) == "":
			s.pending++
		case p.Pending():
			s.placed.have++
			s.unchecked = true
		case p.Blocked != cluster.NotBlocked && p.Origin == nil && !p.Terminating:
			s.pending++
			s.blocked++
		case !p.Terminating && !st.Nodes[p.Node].Failed:
			s.placed.have++
			if p.Revision == st.Workloads[id].Revision {
				s.updated.have++
			}
		}
	}
	wanted := st.Wanted(id)
	s.placed.lack, s.updated.lack = max(wanted-s.placed.have, 0), max(wanted-s.updated.have, 0)
	return s
}

// topLevel yields the workloads that users wrote, and not those that controllers made of them.
func topLevel(st *cluster.State) iter.Seq2[cluster.WorkloadID, *cluster.Workload] {
	return func(yield func(cluster.WorkloadID, *cluster.Workload) bool) {
		for id, w := range st.AllWorkloads() {
			if w.Parent == cluster.NoWorkload && !yield(id, w) {
				return
			}
		}
	}
}
