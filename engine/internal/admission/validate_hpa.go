package admission

import (
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func (v *validator) hpa(hpa *autoscalingv2.HorizontalPodAutoscaler) {
	spec := &hpa.Spec
	v.requiredIf(spec.ScaleTargetRef.Kind == "", specPath.Child("scaleTargetRef.kind"), "")
	v.requiredIf(spec.ScaleTargetRef.Name == "", specPath.Child("scaleTargetRef.name"), "")
	v.nonNegative(spec.MinReplicas, specPath.Child("minReplicas"))
	v.positive(&spec.MaxReplicas, specPath.Child("maxReplicas"))
	v.invalidIf(spec.MaxReplicas > 0 && spec.MaxReplicas < *spec.MinReplicas, specPath.Child("maxReplicas"), spec.MaxReplicas,
		"must be greater than or equal to `minReplicas`")
	needsNoPods := func(m autoscalingv2.MetricSpec) bool { return m.Object != nil || m.External != nil }
	v.forbiddenIf(*spec.MinReplicas == 0 && !slices.ContainsFunc(spec.Metrics, needsNoPods), specPath.Child("metrics"),
		"must specify at least one Object or External metric to support scaling to zero replicas")
	for i, metric := range spec.Metrics {
		v.metric(metric, specPath.Child("metrics").Index(i))
	}
	if spec.Behavior != nil {
		v.scalingRules(spec.Behavior.ScaleUp, specPath.Child("behavior.scaleUp"))
		v.scalingRules(spec.Behavior.ScaleDown, specPath.Child("behavior.scaleDown"))
	}
}

func (v *validator) metric(m autoscalingv2.MetricSpec, path *fieldPath) {
	oneOf(v, &m.Type, path.Child("type"), "ContainerResource", "External", "Object", "Pods", "Resource")
	source := func(kind autoscalingv2.MetricSourceType, name string, present bool) (*fieldPath, bool) {
		at := path.Child(name)
		v.invalidIf(m.Type == kind && !present, at, field.OmitValueType{}, "must populate information for the given metric source")
		v.forbiddenIf(m.Type != kind && present, at, "must populate the given metric source only")
		return at, present
	}
	if at, ok := source(autoscalingv2.ResourceMetricSourceType, "resource", m.Resource != nil); ok {
		v.requiredIf(m.Resource.Name == "", at.Child("name"), "must specify a resource name")
		v.resourceTarget(m.Resource.Target, at.Child("target"))
	}
	if at, ok := source(autoscalingv2.ContainerResourceMetricSourceType, "containerResource", m.ContainerResource != nil); ok {
		v.containerResourceName(m.ContainerResource.Name, at.Child("name"))
		v.requiredIf(m.ContainerResource.Container == "", at.Child("container"), "must specify a container")
		v.resourceTarget(m.ContainerResource.Target, at.Child("target"))
	}
	if at, ok := source(autoscalingv2.PodsMetricSourceType, "pods", m.Pods != nil); ok {
		v.namedMetric(m.Pods.Metric, m.Pods.Target, at)
		v.requiredIf(m.Pods.Target.AverageValue == nil, at.Child("target.averageValue"), "must specify a positive target averageValue")
	}
	if at, ok := source(autoscalingv2.ObjectMetricSourceType, "object", m.Object != nil); ok {
		v.namedMetric(m.Object.Metric, m.Object.Target, at)
	}
	if at, ok := source(autoscalingv2.ExternalMetricSourceType, "external", m.External != nil); ok {
		v.namedMetric(m.External.Metric, m.External.Target, at)
		v.forbiddenIf(m.External.Target.Value != nil && m.External.Target.AverageValue != nil, at.Child("target.value"),
			"may not set both a target value for metric and a per-pod target")
	}
}

func (v *validator) namedMetric(metric autoscalingv2.MetricIdentifier, target autoscalingv2.MetricTarget, path *fieldPath) {
	v.requiredIf(metric.Name == "", path.Child("metric.name"), "must specify a metric name")
	v.requiredIf(target.Value == nil && target.AverageValue == nil, path.Child("target.averageValue"), "must set either a target value or averageValue")
	v.target(target, path.Child("target"))
}

func (v *validator) resourceTarget(target autoscalingv2.MetricTarget, path *fieldPath) {
	v.requiredIf(target.AverageUtilization == nil && target.AverageValue == nil, path.Child("averageUtilization"),
		"must set either a target raw value or a target utilization")
	v.forbiddenIf(target.AverageUtilization != nil && target.AverageValue != nil, path.Child("averageValue"),
		"may not set both a target raw value and a target utilization")
	v.target(target, path)
}

func (v *validator) target(target autoscalingv2.MetricTarget, path *fieldPath) {
	oneOf(v, &target.Type, path.Child("type"), autoscalingv2.UtilizationMetricType, autoscalingv2.ValueMetricType, autoscalingv2.AverageValueMetricType)
	v.positiveAmount(target.Value, path.Child("value"))
	v.positiveAmount(target.AverageValue, path.Child("averageValue"))
	v.positive(target.AverageUtilization, path.Child("averageUtilization"))
}

func (v *validator) scalingRules(rules *autoscalingv2.HPAScalingRules, path *fieldPath) {
	if window := rules.StabilizationWindowSeconds; window != nil {
		v.nonNegative(window, path.Child("stabilizationWindowSeconds"))
		v.invalidIf(*window > 3600, path.Child("stabilizationWindowSeconds"), *window, "must be less than or equal to 3600")
	}
	oneOf(v, rules.SelectPolicy, path.Child("selectPolicy"), autoscalingv2.DisabledPolicySelect, autoscalingv2.MaxChangePolicySelect, autoscalingv2.MinChangePolicySelect)
	if tolerance := rules.Tolerance; tolerance != nil {
		v.invalidIf(tolerance.Sign() < 0, path.Child("tolerance"), tolerance.String(), "must be greater than or equal to 0")
	}
	v.requiredIf(len(rules.Policies) == 0, path.Child("policies"), "must specify at least one Policy")
	for i, policy := range rules.Policies {
		at := path.Child("policies").Index(i)
		oneOf(v, &policy.Type, at.Child("type"), autoscalingv2.PercentScalingPolicy, autoscalingv2.PodsScalingPolicy)
		v.positive(&policy.Value, at.Child("value"))
		v.positive(&policy.PeriodSeconds, at.Child("periodSeconds"))
		v.invalidIf(policy.PeriodSeconds > 1800, at.Child("periodSeconds"), policy.PeriodSeconds, "must be less than or equal to 1800")
	}
}
