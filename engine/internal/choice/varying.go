package choice

import (
	"iter"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Varying is a workload whose pods differ between runs: in where they are, or in when they came and went.
type Varying struct {
	Top cluster.WorkloadID
	// Pods has the like of each pod that it has in any run.
	Pods []cluster.Pod
	// Nodes yields all on which the like of one of Pods runs in any run.
	Nodes func(*cluster.Pod) iter.Seq[cluster.NodeID]
	// Evicted means that some run may have evicted one.
	Evicted bool
}
