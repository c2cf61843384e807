package argo

import (
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
)

// Kind is the kind Rollout.
var Kind = schema.GroupKind{Group: "argoproj.io", Kind: "Rollout"}

// Parse reads a Rollout that Argo's controller is to run. It gives nil for any other object, for a
// Rollout with no strategy or with errors, and for one annotated sched-test/ignore: unsimulated.
func Parse(o *api.Object) (*Rollout, diag.List) {
	if o.GroupKind() != Kind || o.HasStandIn() {
		return nil, nil
	}
	var r Rollout
	if json.Unmarshal(o.Raw, &r) != nil {
		field, problem := api.Mistyped[Rollout](o)
		return nil, diag.List{diag.Errorf(o.Locate(field), "Rollout %q is invalid: %s: %s", o.Name, field, problem)}
	}
	if r.Spec.Strategy == (Strategy{}) {
		return nil, nil
	}
	if errs := r.Spec.validate(o); len(errs) > 0 {
		return nil, errs
	}
	return &r, nil
}

// validate has the checks of pkg/apis/rollouts/validation/validation.go that bear on the number of pods.
func (spec *Spec) validate(o *api.Object) (errs diag.List) {
	refuse := func(bad bool, field, why string) {
		if bad {
			errs.Addf(o.Locate(field), "Rollout %q is invalid: %s: %s", o.Name, field, why)
		}
	}
	refuse(spec.ProgressDeadline().Seconds() <= float64(spec.MinReadySeconds), "spec.progressDeadlineSeconds", "must be greater than minReadySeconds, and is 600 by default")
	s := spec.Strategy
	refuseIf := func(bad bool, field, why string) { refuse(bad, "spec.strategy"+field, why) }
	if rule := s.Common().AntiAffinity; rule != nil {
		at := ".blueGreen.antiAffinity"
		if s.Canary != nil {
			at = ".canary.antiAffinity"
		}
		refuseIf((rule.Preferred == nil) == (rule.Required == nil), at, "it needs either preferredDuringSchedulingIgnoredDuringExecution or requiredDuringSchedulingIgnoredDuringExecution")
		refuseIf(rule.Preferred != nil && (rule.Preferred.Weight < 1 || rule.Preferred.Weight > 100), at, "its weight must be from 1 to 100")
	}
	refuseIf(s.Canary != nil && s.BlueGreen != nil, "", "it has both canary and blueGreen")
	if s.BlueGreen != nil {
		preview := ptr.Deref(s.BlueGreen.PreviewReplicaCount, 0)
		refuseIf(preview < 0 || preview > limits.Pods, ".blueGreen.previewReplicaCount", fmt.Sprintf("must be from 0 to %d", limits.Pods))
	}
	c := s.Canary
	if c == nil {
		return errs
	}
	routed, weights := c.TrafficRouting != nil, fmt.Sprintf("must be from 0 to %d", c.MaxWeight())
	refuseIf(c.MaxWeight() <= 0, ".canary.trafficRouting.maxTrafficWeight", "must be more than 0")
	refuseIf(c.DynamicStableScale && !routed, ".canary.dynamicStableScale", "it needs trafficRouting")
	amountOf := func(bound *intstr.IntOrString, field string) int {
		if bound == nil {
			return 1
		}
		amount, err := intstr.GetScaledValueFromIntOrPercent(bound, 100, true)
		if err != nil || amount < 0 {
			refuseIf(true, field, "must be a number of pods, or a percentage such as 25%")
			return 1
		}
		return amount
	}
	refuseIf(amountOf(c.MaxSurge, ".canary.maxSurge")+amountOf(c.MaxUnavailable, ".canary.maxUnavailable") == 0, ".canary.maxUnavailable", "may not be 0 when maxSurge is 0")
	for i, step := range c.Steps {
		at, weight := fmt.Sprintf(".canary.steps[%d]", i), ptr.Deref(step.SetWeight, 0)
		refuseIf(step == Step{}, at, "a step needs one of setWeight, pause, setCanaryScale, analysis, experiment, setHeaderRoute, setMirrorRoute and plugin")
		refuseIf(weight < 0 || weight > c.MaxWeight(), at+".setWeight", weights)
		refuseIf(step.Pause != nil && step.Pause.Seconds() < 0, at+".pause.duration", "must be a number of seconds, or a duration such as 90s, 10m or 24h")
		if scale := step.SetCanaryScale; scale != nil {
			refuseIf(!routed, at+".setCanaryScale", "it needs trafficRouting")
			refuseIf(ptr.Deref(scale.Replicas, 0) < 0 || ptr.Deref(scale.Weight, 0) < 0, at+".setCanaryScale", "must not be negative")
		}
	}
	return errs
}
