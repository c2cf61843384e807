package cluster

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/api"
)

// ChangeKind says what happened.
type ChangeKind uint8

// A pod occupies its node from PodBound to PodRemoved, terminating or not.
const (
	PodCreated ChangeKind = iota
	PodBound
	PodTerminating
	PodRemoved
	PodReadinessChanged
	PodNominated
	// PodTemplateChanged is a resize, a relabelling or a change of owner. Was is the old template.
	PodTemplateChanged
	// NodeChanged is an addition, a removal or a new NodeSpec.
	NodeChanged
	// ObjectChanged is an addition to the catalog, an update or a removal.
	ObjectChanged
)

// Cause is why a pod was deleted.
type Cause uint8

// Evicted covers taints, drains and autoscalers. Succeeded is the end of a Job's pod, and Deleted is
// any other cause.
const (
	Deleted Cause = iota
	Evicted
	Preempted
	Succeeded
)

// Change is one entry of the journal. It carries what it needs of the pod, whose slot may be
// in other use by the time it is read.
type Change struct {
	Kind ChangeKind
	// Cause is set once per pod, on the change that first deletes it.
	Cause Cause
	// Running is +1 if the pod began to run, and -1 if it stopped.
	Running int8
	// Terminating and WasRunning are whether the pod was so before this change.
	Terminating, WasRunning bool
	Pod                     PodID
	// Node is the pod's node, or the node that changed.
	Node NodeID
	// WasOwner differs from Owner when the pod has just changed hands.
	Owner, WasOwner WorkloadID
	Name            string
	Template, Was   *Template
	Object          *api.Object
}

func (s *State) podChange(kind ChangeKind, id PodID) Change {
	p := &s.Pods[id]
	return Change{Kind: kind, Terminating: p.Terminating, WasRunning: p.Running(), Pod: id, Node: p.Node, Owner: p.Owner, WasOwner: p.Owner, Name: p.Name, Template: p.Template}
}

func (s *State) record(c Change) { s.Journal = AppendDoubling(s.Journal, c) }

// AppendDoubling copies a long list less often than append, which grows it by a quarter at a time.
func AppendDoubling[T any](list []T, item T) []T {
	if len(list) == cap(list) {
		list = slices.Grow(list, len(list))
	}
	return append(list, item)
}
