package deployment

import (
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
)

// adoptSets takes over the ReplicaSets with no owner that a Deployment selects.
func adoptSets(m *controller.Manager, id cluster.WorkloadID) {
	w := &m.State.Workloads[id]
	for _, set := range m.LooseSets() {
		s := &m.State.Workloads[set]
		if !s.Gone && s.Parent == cluster.NoWorkload && s.Namespace == w.Namespace && s.Kind == string(cluster.ReplicaSet) &&
			metav1.GetControllerOfNoCopy(s.Typed) == nil && w.Selector.Matches(labels.Set(s.Typed.GetLabels())) {
			m.Adopt(set, id)
			s.Status.Desired, s.Status.Max = w.Replicas, w.Replicas
		}
	}
}

func (d *deployment) ensureLatest() {
	if d.latest == cluster.NoWorkload {
		spec := d.set(d.id).WorkloadSpec
		d.latest = d.State.PutWorkload(ReplicaSetFor(d.Manager, spec, controller.RevisionHash(spec.Revision)), d.id)
	}
}

// ReplicaSetFor is the ReplicaSet that a Deployment makes for its template.
func ReplicaSetFor(m *controller.Manager, deployment *cluster.WorkloadSpec, hash string) *cluster.WorkloadSpec {
	return m.Derive(controller.Derivation{From: deployment, Name: hash}, func() *cluster.WorkloadSpec {
		hashed := func(plain map[string]string) map[string]string {
			with := map[string]string{}
			maps.Copy(with, plain)
			with[appsv1.DefaultDeploymentUniqueLabelKey] = hash
			return with
		}
		template := *deployment.PodTemplate
		template.Labels = hashed(template.Labels)
		selector := ptr.Deref(deployment.Typed.(*appsv1.Deployment).Spec.Selector, metav1.LabelSelector{})
		selector.MatchLabels = hashed(selector.MatchLabels)
		key := api.Key{Group: appsv1.GroupName, Kind: string(cluster.ReplicaSet), Namespace: deployment.Namespace, Name: deployment.Name + "-" + hash}
		set := &appsv1.ReplicaSet{
			TypeMeta: metav1.TypeMeta{APIVersion: appsv1.SchemeGroupVersion.String(), Kind: key.Kind},
			ObjectMeta: metav1.ObjectMeta{
				Namespace: key.Namespace, Name: key.Name, Labels: template.Labels,
				OwnerReferences: []metav1.OwnerReference{controller.OwnerReference(deployment)},
			},
			Spec: appsv1.ReplicaSetSpec{Selector: &selector, Template: template},
		}
		return &cluster.WorkloadSpec{
			Object:         &api.Object{Key: key, Version: "v1", Pos: deployment.Pos, Live: deployment.Live, Typed: set},
			ControllerKind: cluster.ReplicaSet, Selector: controller.ParseSelector(&selector), PodTemplate: &set.Spec.Template, Revision: deployment.Revision,
		}
	})
}

// NoteSize gives a snapshot's ReplicaSet the size that its Deployment has.
func NoteSize(m *controller.Manager, set cluster.WorkloadID) {
	w := &m.State.Workloads[set]
	d := read(m, w.Parent)
	w.Status.Desired, w.Status.Max = d.replicas, d.replicas+d.surge
}
