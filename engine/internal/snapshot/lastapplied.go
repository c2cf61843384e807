package snapshot

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
)

// withLastAppliedReplicas keeps the one field of the last-applied annotation that decides what the
// next apply does to a workload's count. The rest of it is a whole manifest, secrets included.
func withLastAppliedReplicas(o *api.Object, kept map[string]string) map[string]string {
	replicas := api.LastAppliedReplicas(o)
	if replicas == nil {
		return kept
	}
	if kept == nil {
		kept = map[string]string{}
	}
	kept[corev1.LastAppliedConfigAnnotation] = fmt.Sprintf(`{"spec":{"replicas":%d}}`, *replicas)
	return kept
}
