// Package script makes seeded random stories of a cluster, and shrinks them.
package script

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	configv1 "k8s.io/kube-scheduler/config/v1"
)

// Object is a pointer to a k8s.io/api type.
type Object interface {
	metav1.Object
	runtime.Object
}

// Script is a sequence of steps that does not depend on where pods land. A step about something that is
// not there does nothing, so a script stays valid whichever steps are left out.
type Script struct {
	Name string
	// Scheduler is nil for the default configuration.
	Scheduler *configv1.KubeSchedulerConfiguration
	Steps     []Step
}

// Step is one thing that happens.
type Step struct {
	Action Action
	Object Object
	// Pick settles what the action leaves open: which of the equal nodes, which pending pod,
	// whether victims are slow to go. Zero takes the first by name.
	Pick int
}

// Action is what a Step does.
type Action int

const (
	// Put creates or replaces Object. A new pod with no node gets a scheduling cycle.
	Put Action = iota
	// Delete removes Object, and a node's pods with the node.
	Delete
	// Terminate marks the pod Object as preempted, and leaves it on its node.
	Terminate
	// Retry gives a pending pod another cycle. With Object it is that pod, if it has a nominated node.
	Retry
	// Nominate reserves the node Object for a pending pod.
	Nominate
	// Tick moves the clock on, so that pods differ in age.
	Tick
	// Fork has our engine go on with a clone of its state.
	Fork
)
