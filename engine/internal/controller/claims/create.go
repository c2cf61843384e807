package claims

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// Create makes a claim from a template, unless it exists.
func Create(st *cluster.State, namespace, name string, meta metav1.ObjectMeta, spec corev1.PersistentVolumeClaimSpec, pos diag.Pos) error {
	key := cluster.KeyOf(cluster.Claims, namespace, name)
	if st.Object(key) != nil {
		return nil
	}
	meta.Namespace, meta.Name = namespace, name
	claim := &corev1.PersistentVolumeClaim{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: key.Kind}, ObjectMeta: meta, Spec: spec}
	o, err := admission.AdmitClaim(st, &api.Object{Key: key, Version: "v1", Pos: pos, Typed: claim.DeepCopy()})
	if err != nil {
		return fmt.Errorf("persistentvolumeclaims %q is forbidden: %w", name, err)
	}
	st.PutObject(o)
	return nil
}

// CreateEphemeral makes the claims of a pod's generic ephemeral volumes.
func CreateEphemeral(st *cluster.State, t *cluster.Template, pod string) error {
	for i := range t.Pod.Spec.Volumes {
		if v := &t.Pod.Spec.Volumes[i]; v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil {
			template := v.Ephemeral.VolumeClaimTemplate
			meta := template.ObjectMeta
			meta.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Pod", Name: pod, Controller: new(true)}}
			if err := Create(st, t.Namespace, pod+"-"+v.Name, meta, template.Spec, diag.Pos{}); err != nil {
				return err
			}
		}
	}
	return nil
}
