package controller

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/api/argo"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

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

// newSpec reuses the Revision of the last spec, if any, where the templates match. A snapshot's
// ReplicaSet is read just after its Deployment.
func newSpec(o *api.Object, last *cluster.WorkloadSpec) *cluster.WorkloadSpec {
	spec := &cluster.WorkloadSpec{Object: o, ControllerKind: KindOf(o)}
	controls := func(selector *metav1.LabelSelector, template *corev1.PodTemplateSpec, minReady int32) {
		spec.Selector, spec.PodTemplate, spec.MinReady = cluster.ParseSelector(selector), template, time.Duration(minReady)*time.Second
	}
	switch typed := o.Typed.(type) {
	case *corev1.Pod:
		spec.PodTemplate = &corev1.PodTemplateSpec{ObjectMeta: typed.ObjectMeta, Spec: typed.Spec}
		spec.Admitted = o.Live && typed.Spec.Priority != nil
		if owner := metav1.GetControllerOf(typed); owner != nil && o.Live {
			spec.Controller = owner.Kind
		}
		return spec
	case *appsv1.Deployment:
		controls(typed.Spec.Selector, &typed.Spec.Template, typed.Spec.MinReadySeconds)
		// Admission has reported its errors, unless it is from a snapshot.
		spec.Argo, _ = argo.Parse(o)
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
	if last != nil && last.ControllerKind != cluster.BarePod && admission.SameTemplate(last.PodTemplate, spec.PodTemplate) {
		spec.Revision = last.Revision
	} else {
		spec.Revision = cluster.Revision(admission.TemplateDigest(spec.PodTemplate))
	}
	return spec
}

// SpecOf reads a workload object. The same object gives the same pointer.
func (m *Manager) SpecOf(o *api.Object) *cluster.WorkloadSpec {
	spec, known := m.shared.specs[o]
	if !known {
		spec = newSpec(o, m.shared.lastSpec)
		m.shared.specs[o], m.shared.lastSpec = spec, spec
	}
	return spec
}

// Derivation names a spec that a controller makes from others. Every run of a search gets the
// same pointer for it, so that their states compare equal.
type Derivation struct {
	From, With *cluster.WorkloadSpec
	Name       string
}

// Derive builds a derived spec, the first time that it is asked for.
func (m *Manager) Derive(d Derivation, build func() *cluster.WorkloadSpec) *cluster.WorkloadSpec {
	spec, known := m.shared.derived[d]
	if !known {
		spec = build()
		m.shared.derived[d] = spec
	}
	return spec
}
