package clusterautoscaler

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

func TestUnsimulatedNamesTheClusterAutoscaler(t *testing.T) {
	for image, want := range map[string]int{
		"example.com:5000/autoscaling/cluster-autoscaler:v1.37.0": 1,
		"cluster-autoscaler@sha256:00":                            1,
		"example.com/cluster-autoscaler/dashboard":                0,
	} {
		var d appsv1.Deployment
		d.Spec.Template.Spec.Containers = []corev1.Container{{Image: image}}
		if got := New(nil).Unsimulated(cluster.New(), &api.Object{Typed: &d}); len(got) != want {
			t.Errorf("%s: got %q", image, got)
		}
	}
}
