package cluster

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PodObject is a pod as the API would show it. It shares memory with the template, so it is for reading.
func (s *State) PodObject(id PodID) *corev1.Pod {
	p := &s.Pods[id]
	pod := p.Template.LabelledPod()
	pod.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}
	pod.Name = p.Name
	pod.Status.Phase, pod.Status.QOSClass = corev1.PodPending, QOSClass(pod)
	if p.Pinned != NoNode {
		pod.Spec.Affinity = pinned(pod.Spec.Affinity, s.Nodes[p.Pinned].Name)
	}
	if p.Nominated != NoNode {
		pod.Status.NominatedNodeName = s.Nodes[p.Nominated].Name
	}
	if p.Node != NoNode {
		pod.Spec.NodeName = s.Nodes[p.Node].Name
		ready := corev1.ConditionFalse
		if p.Ready {
			ready = corev1.ConditionTrue
		}
		pod.Status.Phase = corev1.PodRunning
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: ready}}
	}
	return pod
}

func pinned(affinity *corev1.Affinity, node string) *corev1.Affinity {
	a := affinity.DeepCopy()
	if a == nil {
		a = &corev1.Affinity{}
	}
	if a.NodeAffinity == nil {
		a.NodeAffinity = &corev1.NodeAffinity{}
	}
	a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{
			{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node}},
		}}},
	}
	return a
}
