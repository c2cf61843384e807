package restore

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
)

// learnFromPods takes from a workload's pods what its own object does not tell about the next ones.
func (r *restorer) learnFromPods(id cluster.WorkloadID) {
	st := r.State
	w := &st.Workloads[id]
	var newest *cluster.Pod
	for _, p := range st.PodsUnder(id) {
		if p.Origin != nil && p.Revision != staleRevision && (newest == nil || cmp.Or(cmp.Compare(p.Created, newest.Created), cmp.Compare(p.Name, newest.Name)) > 0) {
			newest = p
		}
	}
	if set, ok := w.Typed.(*appsv1.StatefulSet); ok {
		r.currentRevision(id, set.Status.CurrentRevision)
	}
	if newest == nil {
		return
	}
	if s := injected(&st.Workloads[newest.Owner].PodTemplate.Spec, &newest.Template.Pod.Spec); s != nil {
		r.SetSidecars(w.Key, s)
	}
}

// injected finds the containers that a pod has beyond all those of its template, or gives nil.
func injected(template, pod *corev1.PodSpec) *controller.Sidecars {
	if len(pod.Containers)+len(pod.InitContainers) <= len(template.Containers)+len(template.InitContainers) {
		return nil
	}
	for c := range admission.Containers(template) {
		if !controller.HasContainer(pod, c.Name) {
			return nil
		}
	}
	s := &controller.Sidecars{}
	init := &s.InitFirst
	for _, c := range pod.InitContainers {
		if controller.HasContainer(template, c.Name) {
			init = &s.InitLast
		} else {
			*init = append(*init, c)
		}
	}
	for _, c := range pod.Containers {
		if !controller.HasContainer(template, c.Name) {
			s.Containers = append(s.Containers, c)
		}
	}
	return s
}

// currentRevision rebuilds from one of its pods the template that a StatefulSet is rolling away
// from. Pods that the rollout has not reached come back with it.
func (r *restorer) currentRevision(id cluster.WorkloadID, revision string) {
	var old *cluster.Pod
	for _, p := range r.State.PodsOf(id) {
		if p.Revision == staleRevision && p.Template.Labels[appsv1.StatefulSetRevisionLabel] == revision && (old == nil || p.Ordinal < old.Ordinal) {
			old = p
		}
	}
	w := &r.State.Workloads[id]
	if old != nil {
		w.Status.Current = r.Derive(controller.Derivation{From: w.WorkloadSpec, Name: "current"}, func() *cluster.WorkloadSpec {
			spec, pod := *w.WorkloadSpec, old.Template.LabelledPod()
			spec.PodTemplate, spec.Revision, spec.Admitted = &corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}, staleRevision, true
			return &spec
		})
	}
}
