package hpa

import (
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

func TestUnsimulatedNamesMetricsThatOnlyASelectorTellsApart(t *testing.T) {
	queue := func(name, which string) autoscalingv2.MetricSpec {
		selector := &metav1.LabelSelector{MatchLabels: map[string]string{"queue": which}}
		return autoscalingv2.MetricSpec{External: &autoscalingv2.ExternalMetricSource{Metric: autoscalingv2.MetricIdentifier{Name: name, Selector: selector}}}
	}
	for second, want := range map[string]int{"length": 1, "age": 0} {
		var h autoscalingv2.HorizontalPodAutoscaler
		h.Spec.Metrics = []autoscalingv2.MetricSpec{queue("length", "mail"), queue(second, "print")}
		if got := New(nil).Unsimulated(cluster.New(), &api.Object{Key: cluster.KeyOf(cluster.HPAs, "default", "web"), Typed: &h}); len(got) != want {
			t.Errorf("length and %s: got %q", second, got)
		}
	}
}
