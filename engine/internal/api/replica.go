package api

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Placement is where and since when a snapshot shows a pod.
type Placement struct {
	NodeName         string
	Created, Started time.Time
}

// Replica is what a stored pod keeps of its own if, but for its name and Placement, it was written like an earlier one.
type Replica struct {
	Of *Object
	Placement
}

// FirstReplica is the object whose Typed this one shares, or else itself.
func (o *Object) FirstReplica() *Object {
	if o.Replica != nil {
		return o.Replica.Of
	}
	return o
}

// Placement is for a pod. One with no startTime is taken to have started when it was created.
func (o *Object) Placement() Placement {
	if o.Replica != nil {
		return o.Replica.Placement
	}
	pod := o.Typed.(*corev1.Pod)
	return Placement{pod.Spec.NodeName, pod.CreationTimestamp.Time, ptr.Deref(pod.Status.StartTime, pod.CreationTimestamp).Time}
}
