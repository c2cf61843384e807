package controller

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// syncBarePod creates a pod once. One of a snapshot stands in for its missing controller, and is
// made again from its own spec.
func (m *Manager) syncBarePod(id cluster.WorkloadID) {
	w := &m.st.Workloads[id]
	if w.Status.Done || w.Active > 0 {
		return
	}
	o := order{owner: id, spec: w.WorkloadSpec, name: w.Name, pinned: cluster.NoNode}
	if w.Controller != "" {
		if !m.reorder(&o) {
			return
		}
	}
	created := m.create(o)
	// A pod that its kubelet rejects has failed for good.
	w.Status.Done = w.Controller == "" && created || w.Status.Rejected
}

// reorder fits an order to what a missing controller would do, and reports whether it would make a pod now.
func (m *Manager) reorder(o *order) bool {
	w := &m.st.Workloads[o.owner]
	tied := w.Controller == "Node" || w.Controller == string(cluster.DaemonSet)
	if node := w.PodTemplate.Spec.NodeName; tied && node != "" && m.st.NodeNamed(node) == cluster.NoNode {
		w.Status.Done, w.Replicas = true, 0
		return false
	}
	terminating := int32(0)
	for range m.st.PodsOf(o.owner) {
		terminating++
	}
	if terminating > 0 {
		if tied || w.Controller == string(cluster.StatefulSet) {
			return false
		}
		o.name = numbered(o.name, terminating)
	}
	if w.Controller == string(cluster.DaemonSet) {
		o.pinned = m.st.NodeNamed(w.PodTemplate.Spec.NodeName)
	}
	if w.Controller != "Node" {
		o.spec = m.unplaced(o.spec)
	}
	return true
}

// unplaced is the spec of a snapshot's pod without the node that it was given.
func (m *Manager) unplaced(shown *cluster.WorkloadSpec) *cluster.WorkloadSpec {
	return m.derive(derivation{from: shown, name: "unplaced"}, func() *cluster.WorkloadSpec {
		spec := *shown
		spec.PodTemplate = spec.PodTemplate.DeepCopy()
		spec.PodTemplate.Spec.NodeName = ""
		return &spec
	})
}

// UpdateBarePod brings a bare pod, if it exists, in line with a new version of its manifest. What
// admission gave the pod stays, and admission does not run again.
func (m *Manager) UpdateBarePod(id cluster.WorkloadID, was *cluster.WorkloadSpec) error {
	now := m.st.Workloads[id].WorkloadSpec
	for pod, p := range m.st.PodsOf(id) {
		var versions [3][]byte
		for i, version := range []*corev1.Pod{writtenPod(was), writtenPod(now), p.Template.Unbound.Pod} {
			// Nothing that a Pod can hold fails to encode.
			versions[i], _ = json.Marshal(version)
		}
		patch, err := strategicpatch.CreateTwoWayMergePatch(versions[0], versions[1], corev1.Pod{})
		if err != nil {
			return err
		}
		content, err := strategicpatch.StrategicMergePatch(versions[2], patch, corev1.Pod{})
		if err != nil {
			return err
		}
		updated := new(corev1.Pod)
		if err := json.Unmarshal(content, updated); err != nil {
			return err
		}
		// Tolerations can only be added, and a patch replaces the whole list.
		for _, had := range p.Template.Pod.Spec.Tolerations {
			if !slices.ContainsFunc(updated.Spec.Tolerations, func(t corev1.Toleration) bool { return t.MatchToleration(&had) }) {
				updated.Spec.Tolerations = append(updated.Spec.Tolerations, had)
			}
		}
		m.st.SetTemplate(pod, m.st.Intern(updated))
	}
	return nil
}

func writtenPod(spec *cluster.WorkloadSpec) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: spec.PodTemplate.Labels, Annotations: spec.PodTemplate.Annotations}, Spec: spec.PodTemplate.Spec}
}

// UpdatePod changes a pod in place. If its labels no longer fit its controller, it is let go.
func (m *Manager) UpdatePod(id cluster.PodID, updated *api.Object) {
	p := &m.st.Pods[id]
	was, pod := p.Template.Unbound.Pod, *updated.Typed.(*corev1.Pod).DeepCopy()
	pod.TypeMeta, pod.Status, pod.Spec.NodeName = was.TypeMeta, was.Status, was.Spec.NodeName
	if p.Pinned != cluster.NoNode {
		pod.Spec.Affinity = was.Spec.Affinity
	}
	owner := p.Owner
	selector := m.st.Workloads[owner].Selector
	released := selector != nil && !selector.Matches(labels.Set(pod.Labels)) && !p.Terminating
	if released {
		pod.OwnerReferences = nil
	}
	m.st.SetTemplate(id, m.st.Intern(&pod))
	if released {
		bare := *updated
		bare.Typed, bare.Live = &pod, false
		own := m.register(&bare, nil, cluster.NoWorkload)
		m.st.Workloads[own].Status.Done = true
		m.st.SetOwner(id, own)
		m.Wake(owner)
	}
	for _, set := range slices.Clone(m.looseSets) {
		m.Wake(set)
	}
}
