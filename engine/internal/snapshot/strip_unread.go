package snapshot

import (
	"encoding/json"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/api/argo"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/karpenter"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/keda"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// interceptor is a webhook configuration or an admission policy, reduced to what it applies to.
type interceptor struct {
	Webhooks []struct {
		Name  string                           `json:"name"`
		Rules []admissionv1.RuleWithOperations `json:"rules,omitempty"`
	} `json:"webhooks,omitempty"`
	Spec *struct {
		MatchConstraints *admissionv1.MatchResources `json:"matchConstraints,omitempty"`
	} `json:"spec,omitempty"`
}

// rolloutSpec has the fields of an Argo Rollout in place of those that any custom workload keeps.
type rolloutSpec struct {
	*admission.CustomSpec
	Strategy       argo.Strategy       `json:"strategy,omitzero"`
	WorkloadRef    argo.WorkloadRef    `json:"workloadRef,omitzero"`
	RollbackWindow argo.RollbackWindow `json:"rollbackWindow,omitzero"`
}

const definitionKind = "CustomResourceDefinition"

// definitionSpec is what a chart's .Capabilities shows of a custom API.
type definitionSpec struct {
	Group string `json:"group"`
	Names struct {
		Kind string `json:"kind"`
	} `json:"names"`
	Versions []struct {
		Name   string `json:"name"`
		Served bool   `json:"served"`
	} `json:"versions"`
}

// stripUnread handles the kinds that have no Go type here. One that is not shaped as expected
// keeps only its name and labels, which is enough for a report to name it.
func stripUnread(h head, o *api.Object) any {
	switch {
	case o.GroupKind() == cluster.VPAs:
		var vpa struct {
			Spec   map[string]json.RawMessage
			Status struct{ Recommendation map[string]json.RawMessage }
		}
		if json.Unmarshal(o.Raw, &vpa) == nil {
			return with(h, vpa.Spec, status{Recommendation: vpa.Status.Recommendation})
		}
	case o.GroupKind() == keda.ScaledObjects:
		if spec := keda.Parse(o); spec != nil {
			return with(h, spec.Strip(), status{})
		}
	case o.GroupKind() == cluster.NodePools || o.GroupKind() == cluster.EC2NodeClasses:
		return struct {
			head
			karpenter.Kept
		}{h, karpenter.Strip(o)}
	case o.Kind == definitionKind:
		var definition struct{ Spec definitionSpec }
		if json.Unmarshal(o.Raw, &definition) == nil {
			return with(h, definition.Spec, status{})
		}
	case o.Group == admissionv1.GroupName:
		var kept interceptor
		if json.Unmarshal(o.Raw, &kept) == nil {
			return struct {
				head
				interceptor
			}{h, kept}
		}
	default:
		var workload struct{ Spec admission.CustomSpec }
		if spec := &workload.Spec; json.Unmarshal(o.Raw, &workload) == nil && makesPods(spec) {
			stripTemplate(spec.Template)
			stripJobTemplate(spec.JobTemplate)
			stripClaimTemplates(spec.VolumeClaimTemplates)
			if rollout, _ := argo.Parse(o); rollout != nil {
				return with(h, rolloutSpec{spec, rollout.Spec.Strategy, rollout.Spec.WorkloadRef, rollout.Spec.RollbackWindow}, status{Status: rollout.Status})
			}
			return with(h, spec, status{})
		}
	}
	return h
}

func makesPods(spec *admission.CustomSpec) bool {
	return spec.Template != nil && len(spec.Template.Spec.Containers) > 0 || spec.JobTemplate != nil || spec.WorkloadRef.Name != ""
}
