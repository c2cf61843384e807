// Package barepod runs the pods that have no simulated controller.
package barepod

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
)

// Controller implements controller.Controller.
type Controller struct{ controller.Defaults }

// Kind implements controller.Controller.
func (Controller) Kind() cluster.Kind { return cluster.BarePod }

// Sync creates a pod once. One of a snapshot stands in for its missing controller, and is
// made again from its own spec.
func (Controller) Sync(m *controller.Manager, id cluster.WorkloadID, _ choice.Chooser) {
	w := &m.State.Workloads[id]
	if w.Status.Done || w.Active > 0 {
		return
	}
	r := m.NewRequest(id, w.Name)
	if w.Controller != "" && !standIn(m, &r) {
		return
	}
	created := m.Create(r)
	// A pod that its kubelet rejects has failed for good.
	w.Status.Done = w.Controller == "" && created || w.Status.Rejected
}

// standIn fits a request to what a missing controller would do, and reports whether it would make a pod now.
func standIn(m *controller.Manager, r *controller.PodRequest) bool {
	w := &m.State.Workloads[r.Owner]
	owner := w.OwnerTraits()
	tied := owner.Static || owner.PerNode
	if node := w.PodTemplate.Spec.NodeName; tied && node != "" && m.State.NodeNamed(node) == cluster.NoNode {
		w.Status.Done, w.Replicas = true, 0
		return false
	}
	terminating := int32(0)
	for range m.State.PodsOf(r.Owner) {
		terminating++
	}
	if terminating > 0 {
		if tied || owner.Ordinals {
			return false
		}
		r.Name = controller.Numbered(r.Name, terminating)
	}
	if owner.PerNode {
		r.Pinned = m.State.NodeNamed(w.PodTemplate.Spec.NodeName)
	}
	if !owner.Static {
		r.Spec = unplaced(m, r.Spec)
	}
	return true
}

// unplaced is the spec of a snapshot's pod without the node that it was given.
func unplaced(m *controller.Manager, shown *cluster.WorkloadSpec) *cluster.WorkloadSpec {
	return m.Derive(controller.Derivation{From: shown, Name: "unplaced"}, func() *cluster.WorkloadSpec {
		spec := *shown
		spec.PodTemplate = spec.PodTemplate.DeepCopy()
		spec.PodTemplate.Spec.NodeName = ""
		return &spec
	})
}

// PreparePod keeps the owners that the pod was written with.
func (Controller) PreparePod(pod *corev1.Pod, r controller.PodRequest) {
	pod.OwnerReferences = slices.Clone(r.Spec.PodTemplate.OwnerReferences)
}

// ExtraPod is a copy of the pod, without the node that a snapshot shows it on.
func (c Controller) ExtraPod(m *controller.Manager, id cluster.WorkloadID) (controller.PodRequest, error) {
	r, err := c.Defaults.ExtraPod(m, id)
	if r.Spec.Live {
		r.Spec = unplaced(m, r.Spec)
	}
	return r, err
}
