package scenario

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// Step is one action and what must hold after it.
type Step struct {
	Pos diag.Pos
	// Name is as written, or else the action in a few words: "drain worker-1".
	Name string
	// Namespace is empty unless written.
	Namespace string
	Action    Action
	Expect    []Expectation
	// Linger lets time pass after the action, in periods of this length, for as long as that brings
	// pods closer to running. Only `check` sets it.
	Linger time.Duration
}

// Action is one of the types below.
type Action interface{ isAction() }

type action struct{}

func (action) isAction() {}

// Apply is `apply`, `pods` or `nodes`.
type Apply struct {
	action
	Items []Item
	// Prune lists objects to delete once the items have arrived. Only `check` sets it.
	Prune []api.Key
}

// Patch is `patch`, in the order written.
type Patch struct {
	action
	Targets []PatchTarget
}

// PatchTarget is a strategic merge patch, in JSON, and the objects that it is for.
type PatchTarget struct {
	Target selector.Term
	Patch  []byte
}

// Scale is `scale`, in the order written.
type Scale struct {
	action
	Targets []ScaleTarget
}

// ScaleTarget is a number of replicas, or the maximum of the workload's HPA.
type ScaleTarget struct {
	Target   selector.Term
	Replicas int32
	Max      bool
}

// Verb is the key of a step that needs nothing but its targets.
type Verb string

// The verbs of OnObjects, then those of OnNodes.
const (
	Delete   Verb = "delete"
	Restart  Verb = "restart"
	Trigger  Verb = "trigger"
	Complete Verb = "complete"

	Cordon   Verb = "cordon"
	Uncordon Verb = "uncordon"
	Drain    Verb = "drain"
	Replace  Verb = "replace"
	Remove   Verb = "remove"
	Fail     Verb = "fail"
	Recover  Verb = "recover"
)

// OnObjects acts on objects given as KIND/NAME.
type OnObjects struct {
	action
	Verb    Verb
	Targets selector.Selector
}

// OnNodes acts on Nodes or, with Any, on one domain of them. Nodes is then `among`, if written.
type OnNodes struct {
	action
	Verb  Verb
	Nodes selector.Selector
	Any   *selector.Topology
}

// EditNodes is `label` or `taint`, in the order written.
type EditNodes struct {
	action
	Edits []NodeEdit
}

// NodeEdit changes the labels or taints of some nodes.
type NodeEdit struct {
	Nodes        selector.Selector
	SetLabels    map[string]string
	RemoveLabels []string
	SetTaints    []corev1.Taint
	// RemoveTaints match by key, and by effect where they have one.
	RemoveTaints []corev1.Taint
}

// Usage is `usage`, in the order written.
type Usage struct {
	action
	Targets []UsageTarget
}

// UsageTarget sets the metrics of workloads: a total that their pods share, and an amount per pod.
type UsageTarget struct {
	Target      selector.Term
	Total, Each map[string]resource.Quantity
}

// Wait is `wait`.
type Wait struct {
	action
	Duration time.Duration
}

// StepName names a step by its number. The start is 0.
func (s *Scenario) StepName(step int) string {
	if step == 0 {
		return "start"
	}
	return s.Steps[step-1].Name
}
