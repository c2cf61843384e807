package autoscaler

import (
	"fmt"
	"path"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Unsimulated says, a sentence each, which settings of an object the autoscalers do not follow.
func Unsimulated(st *cluster.State, o *api.Object) []string {
	switch o.GroupKind() {
	case cluster.HPAs:
		return unsimulatedOfHPA(o)
	case cluster.VPAs:
		return unsimulatedOfVPA(st, o)
	case schema.GroupKind{Kind: "ConfigMap"}:
		if o.Name == "cluster-autoscaler-priority-expander" {
			return []string{"the priority expander is not simulated: the pool that wastes least grows"}
		}
	}
	if d, ok := o.Typed.(*appsv1.Deployment); ok && slices.ContainsFunc(d.Spec.Template.Spec.Containers, isClusterAutoscaler) {
		return []string{"the cluster autoscaler's flags are not simulated: only pools with `autoscale` change size, by its defaults"}
	}
	return nil
}

func isClusterAutoscaler(c corev1.Container) bool {
	image, _, _ := strings.Cut(path.Base(c.Image), "@")
	image, _, _ = strings.Cut(image, ":")
	return image == "cluster-autoscaler"
}

func unsimulatedOfHPA(o *api.Object) []string {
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

func unsimulatedOfVPA(st *cluster.State, o *api.Object) []string {
	spec, errs := ParseVPA(o)
	if errs != nil {
		return nil
	}
	var found []string
	for _, field := range spec.unsimulated() {
		found = append(found, field+" is not simulated")
	}
	if spec.Mode() == modeOff {
		return found
	}
	for _, limits := range st.ObjectsIn(cluster.LimitRanges, o.Namespace) {
		for _, item := range limits.Typed.(*corev1.LimitRange).Spec.Limits {
			if item.Type == corev1.LimitTypePod {
				return append(found, fmt.Sprintf("fitting recommendations to the Pod limits of limitrange/%s is not simulated", limits.Name))
			}
		}
	}
	return found
}
