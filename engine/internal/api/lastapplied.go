package api

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
)

// LastAppliedReplicas is the spec.replicas of the manifest that kubectl last applied to a live
// object. It is nil if that had none, or if the object does not say.
func LastAppliedReplicas(o *Object) *int32 {
	var last struct{ Spec struct{ Replicas *int32 } }
	if text := o.Typed.GetAnnotations()[corev1.LastAppliedConfigAnnotation]; text == "" || json.Unmarshal([]byte(text), &last) != nil {
		return nil
	}
	return last.Spec.Replicas
}
