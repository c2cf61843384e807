package controller

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// noTemplate is the template of a Rollout whose workloadRef names nothing.
var noTemplate = &corev1.PodTemplateSpec{}

// KindOf is the controller that runs a prepared object, or empty if it is no workload.
func KindOf(o *api.Object) cluster.Kind {
	switch o.Typed.(type) {
	case *corev1.Pod:
		return cluster.BarePod
	case *appsv1.Deployment:
		return cluster.Deployment
	case *appsv1.ReplicaSet:
		return cluster.ReplicaSet
	case *appsv1.StatefulSet:
		return cluster.StatefulSet
	case *appsv1.DaemonSet:
		return cluster.DaemonSet
	case *batchv1.Job:
		return cluster.Job
	case *batchv1.CronJob:
		return cluster.CronJob
	default:
		return ""
	}
}

// WrittenReplicas is an object's spec.replicas, if it has one.
func WrittenReplicas(o *api.Object) *int32 {
	switch typed := o.Typed.(type) {
	case *appsv1.Deployment:
		return typed.Spec.Replicas
	case *appsv1.ReplicaSet:
		return typed.Spec.Replicas
	case *appsv1.StatefulSet:
		return typed.Spec.Replicas
	default:
		return nil
	}
}

// Scalable reports whether a kind has replicas to set.
func Scalable(kind cluster.Kind) bool {
	return kind == cluster.Deployment || kind == cluster.ReplicaSet || kind == cluster.StatefulSet
}

func newSpec(o *api.Object) *cluster.WorkloadSpec {
	spec := &cluster.WorkloadSpec{Object: o, ControllerKind: KindOf(o)}
	controls := func(selector *metav1.LabelSelector, template *corev1.PodTemplateSpec, minReady int32) {
		spec.Selector, spec.PodTemplate, spec.MinReady = parseSelector(selector), template, time.Duration(minReady)*time.Second
	}
	switch typed := o.Typed.(type) {
	case *corev1.Pod:
		spec.PodTemplate = &corev1.PodTemplateSpec{ObjectMeta: typed.ObjectMeta, Spec: typed.Spec}
		if owner := metav1.GetControllerOf(typed); owner != nil && o.Live {
			spec.Controller = owner.Kind
		}
		return spec
	case *appsv1.Deployment:
		controls(typed.Spec.Selector, &typed.Spec.Template, typed.Spec.MinReadySeconds)
	case *appsv1.ReplicaSet:
		controls(typed.Spec.Selector, &typed.Spec.Template, typed.Spec.MinReadySeconds)
	case *appsv1.StatefulSet:
		controls(typed.Spec.Selector, &typed.Spec.Template, typed.Spec.MinReadySeconds)
	case *appsv1.DaemonSet:
		controls(typed.Spec.Selector, &typed.Spec.Template, typed.Spec.MinReadySeconds)
	case *batchv1.Job:
		spec.PodTemplate = &typed.Spec.Template
	case *batchv1.CronJob:
		spec.PodTemplate = &typed.Spec.JobTemplate.Spec.Template
	}
	spec.Revision = cluster.Revision(admission.TemplateDigest(spec.PodTemplate))
	return spec
}

// parseSelector takes a malformed selector, which only a snapshot can hold, to match nothing.
func parseSelector(written *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(written)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

func (m *Manager) specOf(o *api.Object) *cluster.WorkloadSpec {
	spec, known := m.shared.specs[o]
	if !known {
		spec = newSpec(o)
		m.shared.specs[o] = spec
	}
	return spec
}

// derivation names a spec that a controller makes from others. Every run of a search gets the
// same pointer for it, so that their states compare equal.
type derivation struct {
	from, with *cluster.WorkloadSpec
	name       string
}

func (m *Manager) derive(d derivation, build func() *cluster.WorkloadSpec) *cluster.WorkloadSpec {
	spec, known := m.shared.derived[d]
	if !known {
		spec = build()
		m.shared.derived[d] = spec
	}
	return spec
}

// Put creates a workload or updates it. Without replicas it keeps the live count.
func (m *Manager) Put(o *api.Object, replicas *int32) cluster.WorkloadID {
	id := m.register(o, replicas, cluster.NoWorkload)
	m.Wake(id)
	if m.st.Workloads[id].ControllerKind == cluster.BarePod {
		for _, set := range m.looseSets {
			m.Wake(set)
		}
	}
	for _, referrer := range m.referrers {
		if r := &m.st.Workloads[referrer]; !r.Gone && referredKey(r.Object) == o.Key {
			m.Wake(m.register(r.Object, nil, cluster.NoWorkload))
		}
	}
	return id
}

func (m *Manager) register(o *api.Object, replicas *int32, parent cluster.WorkloadID) cluster.WorkloadID {
	spec := m.specOf(o)
	refers := admission.WorkloadRef(o) != ""
	if refers {
		spec = m.withReferredTemplate(spec)
	}
	var old *cluster.WorkloadSpec
	if id := m.st.WorkloadAt(o.Key); id != cluster.NoWorkload {
		old = m.st.Workloads[id].WorkloadSpec
	}
	id := m.st.PutWorkload(spec, parent)
	w := &m.st.Workloads[id]
	if old == nil {
		w.Status.Current, w.Status.Since = spec, cluster.Never
		if Scalable(w.ControllerKind) || w.ControllerKind == cluster.BarePod {
			w.Replicas = 1
		}
	} else if old.Revision != spec.Revision && old.PodTemplate != noTemplate && Rolls(w.ControllerKind) {
		w.Status.Rolling = true
	}
	w.Replicas = valueOr(replicas, w.Replicas)
	listIf(&m.daemons, id, w.ControllerKind == cluster.DaemonSet)
	listIf(&m.looseSets, id, w.ControllerKind == cluster.ReplicaSet && w.Parent == cluster.NoWorkload)
	listIf(&m.referrers, id, refers)
	return id
}

func listIf(list *[]cluster.WorkloadID, id cluster.WorkloadID, belongs bool) {
	if belongs && !slices.Contains(*list, id) {
		*list = append(*list, id)
	}
}

func referredKey(o *api.Object) api.Key {
	return api.Key{Group: appsv1.GroupName, Kind: string(cluster.Deployment), Namespace: o.Namespace, Name: admission.WorkloadRef(o)}
}

// withReferredTemplate gives a Rollout the template of the Deployment that it names.
func (m *Manager) withReferredTemplate(rollout *cluster.WorkloadSpec) *cluster.WorkloadSpec {
	var referred *cluster.WorkloadSpec
	if id := m.st.WorkloadAt(referredKey(rollout.Object)); id != cluster.NoWorkload {
		referred = m.st.Workloads[id].WorkloadSpec
	}
	return m.derive(derivation{from: rollout, with: referred, name: "workloadRef"}, func() *cluster.WorkloadSpec {
		spec := *rollout
		spec.PodTemplate = noTemplate
		if referred != nil {
			spec.PodTemplate, spec.Revision, spec.Selector = referred.PodTemplate, referred.Revision, referred.Selector
		}
		return &spec
	})
}

// Scale sets the replicas of a Scalable workload.
func (m *Manager) Scale(id cluster.WorkloadID, replicas int32) {
	m.st.Workloads[id].Replicas = replicas
	m.Wake(id)
}

// Remove deletes a workload with all that it owns.
func (m *Manager) Remove(id cluster.WorkloadID) {
	w := &m.st.Workloads[id]
	if w.Parent != cluster.NoWorkload {
		m.Wake(w.Parent)
	}
	if set, ok := w.Typed.(*appsv1.StatefulSet); ok && retention(set).WhenDeleted == appsv1.DeletePersistentVolumeClaimRetentionPolicyType {
		for _, p := range m.st.PodsOf(id) {
			m.doomSetClaims(set, w.Namespace, p.Name)
		}
	}
	m.st.RemoveWorkload(id)
}
