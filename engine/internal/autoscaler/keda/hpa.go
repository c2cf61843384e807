package keda

import (
	"encoding/json"
	"math"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

const (
	managedByLabel = "app.kubernetes.io/managed-by"
	operatorName   = "keda-operator"
)

// Expander makes the HPA of a ScaledObject: newHPAForScaledObject in controllers/keda/hpa.go.
type Expander struct{}

// Expand implements expansion.Expander. A paused object has no HPA.
func (Expander) Expand(o *api.Object) (objects [][]byte, unsimulated []string, _ *diag.Error) {
	s := Parse(o)
	if s == nil {
		return nil, nil, nil
	}
	if s.paused() {
		return [][]byte{}, nil, nil
	}
	hpa := autoscalingv2.HorizontalPodAutoscaler{
		TypeMeta:   metav1.TypeMeta{APIVersion: autoscalingv2.SchemeGroupVersion.String(), Kind: cluster.HPAs.Kind},
		ObjectMeta: metav1.ObjectMeta{Namespace: o.Namespace, Name: s.hpaName(), Labels: map[string]string{managedByLabel: operatorName}},
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: s.ScaleTargetRef, MinReplicas: new(max(1, s.minReplicas())), MaxReplicas: s.maxReplicas(), Behavior: s.behavior(),
		},
	}
	if exempt := o.Typed.GetAnnotations()[api.IgnoreAnnotation]; exempt != "" {
		hpa.Annotations = map[string]string{api.IgnoreAnnotation: exempt}
	}
	for i := range s.Triggers {
		hpa.Spec.Metrics = append(hpa.Spec.Metrics, s.Triggers[i].metricSpec())
	}
	// A type of the API always encodes.
	raw, _ := json.Marshal(&hpa)
	return [][]byte{raw}, nil, nil
}

func (s *Spec) behavior() *autoscalingv2.HorizontalPodAutoscalerBehavior {
	in, out := s.annotated("paused-scale-in"), s.annotated("paused-scale-out")
	if !in && !out {
		return s.Advanced.HPA.Behavior
	}
	behavior := ptr.Deref(s.Advanced.HPA.Behavior, autoscalingv2.HorizontalPodAutoscalerBehavior{})
	disabled := func(written *autoscalingv2.HPAScalingRules) *autoscalingv2.HPAScalingRules {
		rules := ptr.Deref(written, autoscalingv2.HPAScalingRules{})
		rules.SelectPolicy = new(autoscalingv2.DisabledPolicySelect)
		return &rules
	}
	if in {
		behavior.ScaleDown = disabled(behavior.ScaleDown)
	}
	if out {
		behavior.ScaleUp = disabled(behavior.ScaleUp)
	}
	return &behavior
}

// metricSpec makes of a trigger that is not simulated a metric that cannot be read, which holds the count.
func (t *trigger) metricSpec() autoscalingv2.MetricSpec {
	amount := resource.NewMilliQuantity(t.target, resource.DecimalSI)
	target := autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: amount}
	switch {
	case t.MetricType == autoscalingv2.ValueMetricType:
		target = autoscalingv2.MetricTarget{Type: t.MetricType, Value: amount}
	case t.MetricType == autoscalingv2.UtilizationMetricType && t.isResource() && t.unsimulated == "":
		target = autoscalingv2.MetricTarget{Type: t.MetricType, AverageUtilization: new(int32(min(t.target/1000, math.MaxInt32)))}
	}
	switch name, container := corev1.ResourceName(t.Type), t.Metadata["containerName"]; {
	case !t.isResource() || t.unsimulated != "":
		source := &autoscalingv2.ExternalMetricSource{Metric: autoscalingv2.MetricIdentifier{Name: t.metric()}, Target: target}
		return autoscalingv2.MetricSpec{Type: autoscalingv2.ExternalMetricSourceType, External: source}
	case container != "":
		source := &autoscalingv2.ContainerResourceMetricSource{Name: name, Container: container, Target: target}
		return autoscalingv2.MetricSpec{Type: autoscalingv2.ContainerResourceMetricSourceType, ContainerResource: source}
	default:
		return autoscalingv2.MetricSpec{Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{Name: name, Target: target}}
	}
}

// ExternalMetric implements autoscaler.MetricsAdapter. Cron triggers that share a name give their highest.
func (l *Loop) ExternalMetric(hpa api.Key, target cluster.WorkloadID, name string) (value int64, known, served bool) {
	for i := range l.objects {
		s := l.objects[i].spec
		if s.object.Namespace != hpa.Namespace || s.hpaName() != hpa.Name {
			continue
		}
		for j := range s.Triggers {
			if t := &s.Triggers[j]; t.metric() == name {
				reading, ok := t.read(l.host, target)
				value, known = max(value, reading), known || ok
			}
		}
		return value, known, true
	}
	return 0, false, false
}
