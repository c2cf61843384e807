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
	// Evicts means that some run may evict one in this step.
	Evicts bool
	// Apart reports whether no run has two of them in one domain of a topology key.
	Apart func(key string) bool
	// Stays reports whether one of Pods still runs on its node in every run.
	Stays func(*cluster.Pod) bool
	// Floor is how many of them are sure to run at every moment of this step.
	Floor func() int
}

// Reading is the most that a verdict can tell of a workload's pods. Each takes in those before it.
type Reading uint8

// The comments say what the verdict can tell.
const (
	ReadsNothing Reading = iota
	// ReadsCounts: how many run once the step has settled.
	ReadsCounts
	// ReadsEvictions: how many were evicted.
	ReadsEvictions
	// ReadsOrder: how many ran at each moment.
	ReadsOrder
	// ReadsPlacement: which they are, and where.
	ReadsPlacement
)
