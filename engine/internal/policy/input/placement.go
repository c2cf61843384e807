package input

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// placement is a workload's first pod, by name, on a special node.
type placement struct {
	Pod  string `json:"pod"`
	Node string `json:"node"`
	// Accelerators are the node's.
	Accelerators         []string `json:"accelerators"`
	RequestsAccelerators bool     `json:"requests_accelerators"`
	Priority             int      `json:"priority"`
	// HasChoice means that its selectors also allow a node that is not special in this way.
	HasChoice bool `json:"has_choice"`
	Preferred bool `json:"preferred"`
}

func (w *workload) onAcceleratorNode() *placement {
	return w.placementOn(func(n *node) bool { return len(n.accelerators) > 0 })
}

func (w *workload) onControlPlane() *placement {
	return w.placementOn(func(n *node) bool { return n.controlPlane })
}

func (w *workload) placementOn(special func(*node) bool) *placement {
	index := w.step.nodes()
	if index.withAccelerators == 0 && !index.anyControlPlane {
		return nil
	}
	var first *cluster.Pod
	for _, p := range w.step.st.PodsUnder(w.id) {
		if p.Running() && special(&index.all[p.Node]) && (first == nil || p.Name < first.Name) {
			first = p
		}
	}
	if first == nil {
		return nil
	}
	pod, on := first.Template.Pod, &index.all[first.Node]
	return &placement{
		Pod: first.Name, Node: on.Name, Accelerators: append([]string{}, on.accelerators...), Priority: int(first.Template.Priority),
		RequestsAccelerators: len(accelerators(&first.Template.Requests)) > 0 || len(pod.Spec.ResourceClaims) > 0,
		HasChoice:            slices.ContainsFunc(index.selectedBy(pod), func(n *node) bool { return !special(n) }),
		Preferred:            prefers(pod, on),
	}
}

func (w *workload) otherNodeOpen() bool {
	only := w.summed().onlyNode
	return only != "" && w.step.nodes().offers(w.admitted(), func(n *node) bool { return n.Name != only })
}

func (w *workload) otherZoneOpen() bool {
	only, index := w.summed().onlyZone, w.step.nodes()
	return only != "" && len(index.zones) > 1 && index.offers(w.admitted(), func(n *node) bool { return n.Zone() != "" && n.Zone() != only })
}
