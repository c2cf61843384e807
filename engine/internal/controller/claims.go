package controller

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// createClaim makes a claim from a template, unless it exists.
func (m *Manager) createClaim(namespace, name string, meta metav1.ObjectMeta, spec corev1.PersistentVolumeClaimSpec, pos diag.Pos) error {
	key := cluster.KeyOf(cluster.Claims, namespace, name)
	if m.st.Object(key) != nil {
		return nil
	}
	meta.Namespace, meta.Name = namespace, name
	claim := &corev1.PersistentVolumeClaim{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: key.Kind}, ObjectMeta: meta, Spec: spec}
	o, err := admission.AdmitClaim(m.st, &api.Object{Key: key, Version: "v1", Pos: pos, Typed: claim.DeepCopy()})
	if err != nil {
		return fmt.Errorf("persistentvolumeclaims %q is forbidden: %w", name, err)
	}
	m.st.PutObject(o)
	return nil
}

func (m *Manager) createSetClaims(set *appsv1.StatefulSet, spec *cluster.WorkloadSpec, pod string) error {
	for _, template := range set.Spec.VolumeClaimTemplates {
		if err := m.createClaim(spec.Namespace, template.Name+"-"+pod, template.ObjectMeta, template.Spec, spec.Pos); err != nil {
			return err
		}
	}
	return nil
}

func (m *Manager) createEphemeralClaims(t *cluster.Template, pod string) error {
	for i := range t.Pod.Spec.Volumes {
		if v := &t.Pod.Spec.Volumes[i]; v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil {
			template := v.Ephemeral.VolumeClaimTemplate
			meta := template.ObjectMeta
			meta.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Pod", Name: pod, Controller: new(true)}}
			if err := m.createClaim(t.Namespace, pod+"-"+v.Name, meta, template.Spec, diag.Pos{}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *Manager) doomSetClaims(set *appsv1.StatefulSet, namespace, pod string) {
	for _, template := range set.Spec.VolumeClaimTemplates {
		m.DeleteClaim(cluster.KeyOf(cluster.Claims, namespace, template.Name+"-"+pod))
	}
}

// DeleteClaim deletes a claim, once no placed pod uses it.
func (m *Manager) DeleteClaim(key api.Key) {
	if m.claimInUse(key) {
		if !slices.Contains(m.doomedClaims, key) {
			m.doomedClaims = append(m.doomedClaims, key)
		}
		return
	}
	m.removeClaim(key)
}

func (m *Manager) claimInUse(key api.Key) bool {
	for _, p := range m.st.AllPods() {
		if !p.Pending() && p.Template.Namespace == key.Namespace && slices.ContainsFunc(p.Template.Pod.Spec.Volumes, func(v corev1.Volume) bool {
			return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == key.Name
		}) {
			return true
		}
	}
	return false
}

// releaseClaims removes the claims that were waiting for a pod to go.
func (m *Manager) releaseClaims(c *cluster.Change) {
	if c.Kind != cluster.PodRemoved {
		return
	}
	for i := range c.Template.Pod.Spec.Volumes {
		if v := &c.Template.Pod.Spec.Volumes[i]; v.Ephemeral != nil {
			m.removeClaim(cluster.KeyOf(cluster.Claims, c.Template.Namespace, c.Name+"-"+v.Name))
		}
	}
	doomed := m.doomedClaims
	m.doomedClaims = nil
	for _, key := range doomed {
		m.DeleteClaim(key)
	}
}

// removeClaim also deletes the claim's volume, or releases it if its policy is to retain it.
func (m *Manager) removeClaim(key api.Key) {
	claim := m.st.Object(key)
	if claim == nil {
		return
	}
	m.st.RemoveObject(key)
	o := m.st.Object(cluster.KeyOf(cluster.Volumes, "", claim.Typed.(*corev1.PersistentVolumeClaim).Spec.VolumeName))
	if o == nil {
		return
	}
	volume := o.Typed.(*corev1.PersistentVolume).DeepCopy()
	if volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete {
		m.st.RemoveObject(o.Key)
		return
	}
	// The UID keeps a new claim of the same name from binding to it.
	volume.Status.Phase = corev1.VolumeReleased
	volume.Spec.ClaimRef = &corev1.ObjectReference{Kind: key.Kind, Namespace: key.Namespace, Name: key.Name, UID: "deleted"}
	released := *o
	released.Typed, released.Raw = volume, nil
	m.st.PutObject(&released)
}

// DeleteVolume deletes a volume. One that is bound stays until its claim is gone.
func (m *Manager) DeleteVolume(key api.Key) {
	o := m.st.Object(key)
	if o == nil {
		return
	}
	volume := o.Typed.(*corev1.PersistentVolume).DeepCopy()
	owner := valueOr(volume.Spec.ClaimRef, corev1.ObjectReference{})
	claim := m.st.Object(cluster.KeyOf(cluster.Claims, owner.Namespace, owner.Name))
	if claim == nil || claim.Typed.(*corev1.PersistentVolumeClaim).Spec.VolumeName != key.Name {
		m.st.RemoveObject(key)
		return
	}
	volume.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimDelete
	doomed := *o
	doomed.Typed, doomed.Raw = volume, nil
	m.st.PutObject(&doomed)
}
