package barepod

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
)

// Update brings a bare pod, if it exists, in line with a new version of its manifest. What
// admission gave the pod stays, and admission does not run again.
func Update(m *controller.Manager, id cluster.WorkloadID, was *cluster.WorkloadSpec) error {
	now := m.State.Workloads[id].WorkloadSpec
	for pod, p := range m.State.PodsOf(id) {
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
		m.State.SetTemplate(pod, m.State.Intern(updated))
	}
	return nil
}

func writtenPod(spec *cluster.WorkloadSpec) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: spec.PodTemplate.Labels, Annotations: spec.PodTemplate.Annotations}, Spec: spec.PodTemplate.Spec}
}

// UpdatePod changes a pod in place. If its labels no longer fit its controller, it is let go.
func UpdatePod(m *controller.Manager, id cluster.PodID, updated *api.Object) {
	p := &m.State.Pods[id]
	was, pod := p.Template.Unbound.Pod, *updated.Typed.(*corev1.Pod).DeepCopy()
	pod.TypeMeta, pod.Status, pod.Spec.NodeName = was.TypeMeta, was.Status, was.Spec.NodeName
	if p.Pinned != cluster.NoNode {
		pod.Spec.Affinity = was.Spec.Affinity
	}
	owner := p.Owner
	selector := m.State.Workloads[owner].Selector
	released := selector != nil && !selector.Matches(labels.Set(pod.Labels)) && !p.Terminating
	if released {
		pod.OwnerReferences = nil
	}
	m.State.SetTemplate(id, m.State.Intern(&pod))
	if released {
		bare := *updated
		bare.Typed, bare.Live = &pod, false
		own := m.Register(&bare, nil, cluster.NoWorkload)
		m.State.Workloads[own].Status.Done = true
		m.State.SetOwner(id, own)
		m.Wake(owner)
	}
	m.WakeLooseSets()
}
