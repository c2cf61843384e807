package hpa

import (
	"fmt"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Unsimulated implements autoscaler.Loop.
func (*Loop) Unsimulated(_ *cluster.State, o *api.Object) []string {
	h, ok := o.Typed.(*autoscalingv2.HorizontalPodAutoscaler)
	if !ok {
		return nil
	}
	var found []string
	for i, metric := range h.Spec.Metrics {
		name, source := customSource(&metric)
		for _, earlier := range h.Spec.Metrics[:i] {
			if other, otherSource := customSource(&earlier); name != "" && name == other && !equality.Semantic.DeepEqual(source, otherSource) {
				found = append(found, fmt.Sprintf("what tells spec.metrics[%d] from the other metric named %s is not simulated: both read the same usage", i, name))
				break
			}
		}
	}
	return found
}

// customSource is the name of a custom or external metric, and the metric less its target.
func customSource(metric *autoscalingv2.MetricSpec) (string, *autoscalingv2.MetricSpec) {
	source := metric.DeepCopy()
	switch {
	case source.Pods != nil:
		source.Pods.Target = autoscalingv2.MetricTarget{}
		return source.Pods.Metric.Name, source
	case source.Object != nil:
		source.Object.Target = autoscalingv2.MetricTarget{}
		return source.Object.Metric.Name, source
	case source.External != nil:
		source.External.Target = autoscalingv2.MetricTarget{}
		return source.External.Metric.Name, source
	}
	return "", nil
}
