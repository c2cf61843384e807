package snapshot

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
)

func TestOnlyReplicasAreKeptOfTheLastApply(t *testing.T) {
	for applied, want := range map[string]string{
		`{"spec":{"replicas":6,"template":{"spec":{"containers":[{"env":[{"value":"secret"}]}]}}}}`: `{"spec":{"replicas":6}}`,
		`{"spec":{"paused":true}}`: "",
		`not JSON`:                 "",
	} {
		deployment := &appsv1.Deployment{}
		deployment.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: applied}
		if got := headOf(&api.Object{Typed: deployment}).Metadata.Annotations[corev1.LastAppliedConfigAnnotation]; got != want {
			t.Errorf("of %s, %q is kept; want %q", applied, got, want)
		}
	}
}
