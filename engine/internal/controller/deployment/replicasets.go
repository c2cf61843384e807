package deployment

import (
	"cmp"
	"maps"
	"strconv"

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
		return NewReplicaSet(deployment, appsv1.DefaultDeploymentUniqueLabelKey, hash)
	})
}

// NewReplicaSet makes a ReplicaSet from a template, with a hash in its name and in one label.
func NewReplicaSet(deployment *cluster.WorkloadSpec, label, hash string) *cluster.WorkloadSpec {
	hashed := func(plain map[string]string) map[string]string {
		with := map[string]string{}
		maps.Copy(with, plain)
		with[label] = hash
		return with
	}
	template := *deployment.PodTemplate
	template.Labels = hashed(template.Labels)
	selector := ptr.Deref(deployment.Typed.(*appsv1.Deployment).Spec.Selector, metav1.LabelSelector{})
	if maps.Equal(selector.MatchLabels, deployment.PodTemplate.Labels) {
		selector.MatchLabels = template.Labels
	} else {
		selector.MatchLabels = hashed(selector.MatchLabels)
	}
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
		ControllerKind: cluster.ReplicaSet, Selector: cluster.ParseSelector(&selector), PodTemplate: &set.Spec.Template, Revision: deployment.Revision,
	}
}

// The size that a Deployment had, without and with surge, when it last scaled a ReplicaSet.
const (
	DesiredReplicasAnnotation = "deployment.kubernetes.io/desired-replicas"
	MaxReplicasAnnotation     = "deployment.kubernetes.io/max-replicas"
)

// RestoreSize reads those annotations on a snapshot's ReplicaSet. One that lacks them is taken to be up to date.
func RestoreSize(m *controller.Manager, set cluster.WorkloadID) {
	w := &m.State.Workloads[set]
	annotated := func(key string, fallback int32) int32 {
		if n, err := strconv.ParseUint(w.Typed.GetAnnotations()[key], 10, 31); err == nil {
			return int32(n)
		}
		return fallback
	}
	d := read(m, w.Parent)
	w.Status.Desired = annotated(DesiredReplicasAnnotation, d.replicas)
	w.Status.Max = cmp.Or(annotated(MaxReplicasAnnotation, 0), d.replicas+d.surge)
}
