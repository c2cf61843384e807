package controller

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// noTemplate is the template of a Rollout whose workloadRef names nothing.
var noTemplate = &corev1.PodTemplateSpec{}

// ReferredKey is the Deployment that a Rollout names in its workloadRef.
func ReferredKey(o *api.Object) api.Key {
	return api.Key{Group: appsv1.GroupName, Kind: string(cluster.Deployment), Namespace: o.Namespace, Name: admission.WorkloadRef(o)}
}

// withReferredTemplate gives a Rollout the template of the Deployment that it names.
func (m *Manager) withReferredTemplate(rollout *cluster.WorkloadSpec) *cluster.WorkloadSpec {
	var referred *cluster.WorkloadSpec
	if id := m.State.WorkloadAt(ReferredKey(rollout.Object)); id != cluster.NoWorkload {
		referred = m.State.Workloads[id].WorkloadSpec
	}
	return m.Derive(Derivation{From: rollout, With: referred, Name: "workloadRef"}, func() *cluster.WorkloadSpec {
		spec := *rollout
		spec.PodTemplate = noTemplate
		if referred != nil {
			spec.PodTemplate, spec.Revision, spec.Selector = referred.PodTemplate, referred.Revision, referred.Selector
		}
		return &spec
	})
}
