package check

import (
	"iter"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// shortfall is how far a workload is from what it asks for. A pod that a snapshot shows Pending
// is nobody's fault, and counts as if it had a node.
type shortfall struct {
	// missing counts the wanted pods that are not on a healthy node, and outdated those that are
	// not there with the newest template.
	missing, outdated int
	pending           int
}

func measure(st *cluster.State, id cluster.WorkloadID) shortfall {
	wanted := st.Wanted(id)
	s := shortfall{missing: wanted, outdated: wanted}
	for _, p := range st.PodsUnder(id) {
		switch {
		case p.Pending() && p.Origin == nil:
			s.pending++
		case p.Pending():
			s.missing--
		case !p.Terminating && !st.Nodes[p.Node].Failed:
			s.missing--
			if p.Revision == st.Workloads[id].Revision {
				s.outdated--
			}
		}
	}
	s.missing = max(s.missing, 0)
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
