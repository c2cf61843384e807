// Package choice holds the nondeterminism of a run: every decision that Kubernetes leaves to chance
// is put to a Chooser.
package choice

import (
	"cmp"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Kind is a sort of decision that Kubernetes leaves to chance.
type Kind uint8

// The comments say what the options are.
const (
	// Placement: the nodes with the best score for Tie.Pod.
	Placement Kind = iota
	// PreemptionNode: the nodes that rank equal for Tie.Pod to preempt on.
	PreemptionNode
	// Reprieve: equal victims, of which one is spared first.
	Reprieve
	// ScaleDown: pods that a controller ranks equal for deletion.
	ScaleDown
	// Eviction: pods of which one is evicted first.
	Eviction
	// Rollout: pods of which a DaemonSet replaces one first.
	Rollout
	// NodeOrder: nodes of which one is dealt with first. Tie.What says how.
	NodeOrder
	// Domain: the domains of an `any`.
	Domain
	// Other: whatever Tie.What says.
	Other
)

// Tie describes a decision, for the trace of a counterexample.
type Tie struct {
	Kind Kind
	// Pod is the pod being scheduled, for Placement, PreemptionNode and Reprieve.
	Pod   cluster.PodID
	Score int64
	// What completes "X is …": "the pool that grows", "tainted first".
	What string
	// Left, if above zero, is how many of the options are still to be taken. It promises that
	// what follows depends only on it, What, the options and the state, so that the search may
	// treat the decision as a state of its own.
	Left int
}

// Chooser decides. Callers give every tied option, at least one, and pass the state as it is
// at that moment: the search needs both to tell which options are symmetric.
type Chooser interface {
	// Canonical reports that the next pick will be the first by name, so that a caller who
	// knows that one need neither list the others nor ask.
	Canonical() bool
	// Node and Pod take options in any order, and may reorder them.
	Node(st *cluster.State, tie Tie, tied []cluster.NodeID) cluster.NodeID
	Pod(st *cluster.State, tie Tie, tied []cluster.PodID) cluster.PodID
	// Option takes the names of other things in order, and gives an index.
	Option(tie Tie, names []string) int
}

// First makes the canonical run: it takes the first by name each time.
type First struct{}

// Canonical implements Chooser.
func (First) Canonical() bool { return true }

// Node implements Chooser.
func (First) Node(st *cluster.State, _ Tie, tied []cluster.NodeID) cluster.NodeID {
	return slices.MinFunc(tied, func(a, b cluster.NodeID) int { return cmp.Compare(st.Nodes[a].Name, st.Nodes[b].Name) })
}

// Pod implements Chooser.
func (First) Pod(st *cluster.State, _ Tie, tied []cluster.PodID) cluster.PodID {
	return slices.MinFunc(tied, st.ComparePods)
}

// Option implements Chooser.
func (First) Option(Tie, []string) int { return 0 }
