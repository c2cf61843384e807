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

// Replica holds the node and times of a stored pod that shares an earlier pod's Typed.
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

// Placement gives a pod's own node and times, and panics for any other kind. With no startTime, the pod started when it was created.
func (o *Object) Placement() Placement {
	if o.Replica != nil {
		return o.Replica.Placement
	}
	pod := o.Typed.(*corev1.Pod)
	return Placement{pod.Spec.NodeName, pod.CreationTimestamp.Time, ptr.Deref(pod.Status.StartTime, pod.CreationTimestamp).Time}
}
