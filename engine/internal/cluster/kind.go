package cluster

// Kind is the controller that runs a workload.
type Kind string

// A BarePod has no controller that is simulated.
const (
	BarePod     Kind = "Pod"
	Deployment  Kind = "Deployment"
	ReplicaSet  Kind = "ReplicaSet"
	StatefulSet Kind = "StatefulSet"
	DaemonSet   Kind = "DaemonSet"
	Job         Kind = "Job"
	CronJob     Kind = "CronJob"
)

// ArgoRollout names the controller of a workload that has WorkloadSpec.Argo. To all other code such
// a workload is a Deployment.
const ArgoRollout Kind = "Rollout"

// staticPod is the owner of a kubelet's mirror pod. It occurs only as WorkloadSpec.Controller.
const staticPod Kind = "Node"

// Traits are what code outside a kind's own controller needs to know about it.
type Traits struct {
	// Bare: it is one pod, with no simulated controller.
	Bare bool
	// Scalable: it has spec.replicas and a scale subresource.
	Scalable bool
	// RollsOut: it replaces its pods when its template changes.
	RollsOut bool
	// PerNode: it has one pod on each eligible node. A drain leaves those pods alone.
	PerNode bool
	// Static: a kubelet runs the pod from a file, and the API only mirrors it.
	Static bool
	// Ordinals: its pods are numbered, and a replacement has the name of the pod that it replaces.
	Ordinals bool
	// Completes: its pods run until their work is done.
	Completes bool
	// StartsJobs: it has no pods of its own, and wants only those of the Jobs that it has started.
	StartsJobs bool
	// SpreadByDefault: the scheduler's default topology constraints count pods by its selector.
	SpreadByDefault bool
	// Child is the kind of the workloads that it makes, if any.
	Child Kind
}

// Traits are all unset for a kind that is not simulated.
func (k Kind) Traits() Traits {
	switch k {
	case BarePod:
		return Traits{Bare: true}
	case Deployment:
		return Traits{Scalable: true, RollsOut: true, Child: ReplicaSet}
	case ReplicaSet:
		return Traits{Scalable: true, SpreadByDefault: true}
	case StatefulSet:
		return Traits{Scalable: true, RollsOut: true, Ordinals: true, SpreadByDefault: true}
	case DaemonSet:
		return Traits{RollsOut: true, PerNode: true}
	case Job:
		return Traits{Completes: true}
	case CronJob:
		return Traits{StartsJobs: true, Child: Job}
	case staticPod:
		return Traits{Static: true}
	default:
		return Traits{}
	}
}

// Traits are those of the controller that simulates the workload.
func (w *WorkloadSpec) Traits() Traits { return w.ControllerKind.Traits() }

// OwnerTraits are those of its pods' real owner. They differ from Traits for a snapshot's pod
// whose controller is not in the snapshot.
func (w *WorkloadSpec) OwnerTraits() Traits {
	if w.Controller != "" {
		return Kind(w.Controller).Traits()
	}
	return w.Traits()
}
