package cluster

import (
	"iter"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/api/argo"
)

// WorkloadID indexes State.Workloads. It is never reused for a workload of another key.
type WorkloadID int32

// NoWorkload is the parent of a workload that has none.
const NoWorkload WorkloadID = -1

// Revision identifies the content of a pod template.
type Revision uint64

// WorkloadSpec is the part of a workload that only an update changes. It is immutable.
type WorkloadSpec struct {
	// Object is the admitted object. Its key has the kind as written, such as Rollout, and its
	// Typed the kind that it acts as. Its spec.replicas is stale: read Workload.Replicas.
	*api.Object
	ControllerKind Kind
	// Selector is nil for bare pods, Jobs and CronJobs.
	Selector labels.Selector
	// PodTemplate is as written, before admission.
	PodTemplate *corev1.PodTemplateSpec
	Revision    Revision
	MinReady    time.Duration
	// Controller is the kind that owns a bare pod of a snapshot without being in it.
	Controller string
	// Admitted means that PodTemplate is from a pod that has been through admission.
	Admitted bool
	// Argo is set for a Rollout that Argo's controller runs.
	Argo *argo.Rollout
}

// Ref is "deployment/web".
func (w *WorkloadSpec) Ref() string { return strings.ToLower(w.Kind) + "/" + w.Name }

// Workload is something that owns pods or other workloads.
type Workload struct {
	*WorkloadSpec `state:"keyed"`
	// Gone marks the slot of a deleted workload.
	Gone bool `state:"keyed"`
	// Parent is the Deployment of a ReplicaSet, or the CronJob of a Job.
	Parent WorkloadID `state:"keyed"`
	// Children are oldest first, and never changed in place.
	Children []WorkloadID `state:"keyed"`
	// Replicas is how many pods it wants. For a DaemonSet that is its eligible nodes, for a Job its
	// parallelism until it completes, and for a CronJob none: see Wanted.
	Replicas int32 `state:"keyed"`
	// Active counts its own pods that are not terminating, and Running those that are ready too.
	Active, Running int32 `state:"derived"`
	// Refusal says why a pod that it wants does not exist: what admission or the kubelet said.
	Refusal string `state:"keyed"`
	Status  Status `state:"keyed"`

	first PodID `state:"derived"`
}

// Status is what controllers remember of a workload.
type Status struct {
	// Desired and Max are the Deployment's replicas, without and with surge, when it last scaled this ReplicaSet.
	Desired, Max int32 `state:"keyed"`
	// Current is the revision that a StatefulSet last finished rolling out, or that a Rollout's Step is about.
	Current *WorkloadSpec `state:"keyed"`
	// CurrentReplicas counts a StatefulSet's pods of that revision, where the number matters.
	CurrentReplicas int32 `state:"keyed"`
	// Runs counts the Jobs that a CronJob's schedule has started.
	Runs int32 `state:"keyed"`
	// Step is how far an Argo Rollout has got.
	Step int32 `state:"keyed"`
	// Until ends a Rollout's pause, or the scale-down delay of its ReplicaSet. It is zero if there is none.
	Until time.Duration `state:"keyed"`
	// Stable marks the ReplicaSet that a Rollout last promoted, and Aborted a Rollout that goes back to it.
	Stable, Aborted bool `state:"keyed"`
	// Since is when a Job last started, a CronJob was last due, or a Rollout's last pause or delay ends.
	Since time.Duration `state:"keyed"`
	// Failed counts the Job's pods that count against its backoffLimit.
	Failed int32 `state:"keyed"`
	// Succeeded counts the Job's pods that have done their work.
	Succeeded int32 `state:"keyed"`
	// Done marks a Job that has ended, and a bare pod that was created and is not made again.
	Done bool `state:"keyed"`
	// Rolling is set from a change of the template until every pod has it and is available.
	Rolling bool `state:"keyed"`
	// Rejected means that Refusal comes from a kubelet, so the controller tries again without end.
	Rejected bool `state:"keyed"`
}

// AllWorkloads yields the workloads that exist, children too, in the order of their arrival.
func (s *State) AllWorkloads() iter.Seq2[WorkloadID, *Workload] {
	return func(yield func(WorkloadID, *Workload) bool) {
		for i := range s.Workloads {
			if w := &s.Workloads[i]; !w.Gone && !yield(WorkloadID(i), w) {
				return
			}
		}
	}
}

// WorkloadAt finds a workload that exists, or gives NoWorkload.
func (s *State) WorkloadAt(key api.Key) WorkloadID {
	if id, ok := s.workloadByKey.get(key); ok && !s.Workloads[id].Gone {
		return id
	}
	return NoWorkload
}

// PutWorkload adds a workload that wants no pods yet, or gives the one of that key a new spec.
func (s *State) PutWorkload(spec *WorkloadSpec, parent WorkloadID) WorkloadID {
	id, known := s.workloadByKey.get(spec.Key)
	if !known {
		id = WorkloadID(len(s.Workloads))
		s.workloadByKey.add(spec.Key, id)
		s.Workloads = AppendDoubling(s.Workloads, Workload{Gone: true, first: NoPod})
	}
	w := &s.Workloads[id]
	if w.Gone {
		// Terminating pods of an earlier workload of this key still hold their names.
		*w = Workload{Parent: NoWorkload, first: w.first}
		if parent != NoWorkload {
			s.SetParent(id, parent)
		}
	}
	w.WorkloadSpec = spec
	switch i, listed := slices.BinarySearch(s.staticPods, id); {
	case !listed && spec.Controller == string(staticPod):
		s.staticPods = slices.Insert(slices.Clip(s.staticPods), i, id)
	case listed && spec.Controller != string(staticPod):
		s.staticPods = slices.Concat(s.staticPods[:i], s.staticPods[i+1:])
	}
	return id
}

// StaticPods lists the workloads of mirror pods in the order of their arrival, with those that are gone.
// The list is never changed in place.
func (s *State) StaticPods() []WorkloadID { return s.staticPods }

// SetParent makes a workload that has no parent the youngest child of another.
func (s *State) SetParent(id, parent WorkloadID) {
	s.Workloads[id].Parent = parent
	p := &s.Workloads[parent]
	p.Children = append(slices.Clip(p.Children), id)
}

// RemoveWorkload deletes a workload with its children and their pods.
func (s *State) RemoveWorkload(id WorkloadID) {
	w := &s.Workloads[id]
	for _, child := range w.Children {
		s.RemoveWorkload(child)
	}
	for pod := range s.PodsOf(id) {
		s.DeletePod(pod, Deleted)
	}
	w.Gone, w.Replicas, w.Refusal = true, 0, ""
	if w.Parent != NoWorkload {
		p := &s.Workloads[w.Parent]
		p.Children = slices.DeleteFunc(slices.Clone(p.Children), func(child WorkloadID) bool { return child == id })
	}
}

// Top is the workload that users wrote: the parent, if there is one.
func (s *State) Top(id WorkloadID) WorkloadID {
	if parent := s.Workloads[id].Parent; parent != NoWorkload {
		return parent
	}
	return id
}

// Wanted is how many pods a workload asks for.
func (s *State) Wanted(id WorkloadID) int {
	w := &s.Workloads[id]
	wanted := int(w.Replicas)
	if w.Traits().StartsJobs {
		for _, job := range w.Children {
			wanted += int(s.Workloads[job].Replicas)
		}
	}
	return wanted
}

// AvailablePods counts a workload's own pods that are Available.
func (s *State) AvailablePods(id WorkloadID, minReady time.Duration) (count int32) {
	if minReady == 0 {
		return s.Workloads[id].Running
	}
	for _, p := range s.PodsOf(id) {
		if s.Available(p, minReady) {
			count++
		}
	}
	return count
}

// Refusal says why a pod that a workload or one of its children wants does not exist, if that is so.
func (s *State) Refusal(id WorkloadID) string {
	w := &s.Workloads[id]
	for _, child := range slices.Backward(w.Children) {
		if refusal := s.Workloads[child].Refusal; refusal != "" {
			return refusal
		}
	}
	return w.Refusal
}
