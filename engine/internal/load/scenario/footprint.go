package scenario

import (
	"time"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// Selection is all that a step or an expectation refers to. The typo check holds each part against
// what the scenario declares. The symmetry reduction keeps apart the nodes and pods that a part can
// tell apart, so a selector that is missing here can make "proved" false.
type Selection struct {
	Nodes selector.Selector
	Pods  []PodSelector
	// Objects are of any kind, and Workloads are never a node or one pod of a workload. Both are
	// in the namespace of their step.
	Objects, Workloads selector.Selector
	Topologies         []selector.Topology
	// Texts are looked for in messages that name nodes and pods.
	Texts []string
	// Unused has a warning for each selector that is written to no effect.
	Unused diag.List
}

// Add takes in another selection.
func (s *Selection) Add(other Selection) {
	s.Nodes, s.Pods = append(s.Nodes, other.Nodes...), append(s.Pods, other.Pods...)
	s.Objects, s.Workloads = append(s.Objects, other.Objects...), append(s.Workloads, other.Workloads...)
	s.Topologies, s.Texts = append(s.Topologies, other.Topologies...), append(s.Texts, other.Texts...)
	s.Unused = append(s.Unused, other.Unused...)
}

// PodSelector selects pods in a namespace, or in all if that is empty.
type PodSelector struct {
	selector.Selector
	Namespace string
}

// Footprint is what can be said of an action with no simulation.
type Footprint struct {
	Selection
	// Items are created or updated.
	Items      []Item
	Patches    []Patch
	Scales     []Scale
	LabelEdits []LabelEdit
	// Metrics are given a value.
	Metrics []Metric
	// Any is the topology of which the action picks one domain, or nil.
	Any *selector.Topology
	// Duration is how much time the action is written to take.
	Duration time.Duration
	// ReplacesNodes means that it adds nodes which are named after old ones.
	ReplacesNodes bool
	// Drains means that it cordons nodes and evicts their pods.
	Drains bool
	// MayRoll means that it is of a kind that begins rollouts.
	MayRoll bool
	// MayBlock means that it has a drain or a rollout of its own for `blocked` to be about.
	MayBlock bool
	// Reconfigures means that it edits what the cluster is meant to be, unlike load, maintenance or an outage.
	Reconfigures bool
}

// Patch is a strategic merge patch, and the objects that it is for.
type Patch struct {
	Target selector.Term
	JSON   []byte
}

// Scale is a number of replicas for some workloads or, with Max, the maximum of each one's HPA.
type Scale struct {
	Target   selector.Term
	Replicas int32
	Max      bool
}

// LabelEdit changes the labels of some nodes.
type LabelEdit struct {
	Nodes  selector.Selector
	Set    map[string]string
	Remove []string
}

// Metric is the name of a metric, and where its workload is written.
type Metric struct {
	Pos  diag.Pos
	Name string
}
