package vpa

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	strictjson "sigs.k8s.io/json"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/quantity"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// The update modes of a VPA.
const (
	modeOff               = "Off"
	modeInitial           = "Initial"
	modeRecreate          = "Recreate"
	modeAuto              = "Auto"
	modeInPlaceOrRecreate = "InPlaceOrRecreate"
)

const (
	targetHigher      = "TargetHigherThanRequests"
	targetLower       = "TargetLowerThanRequests"
	requestsOnly      = "RequestsOnly"
	requestsAndLimits = "RequestsAndLimits"
)

// Spec is the spec of a valid VerticalPodAutoscaler, with its defaults filled in.
type Spec struct {
	TargetRef      autoscalingv1.CrossVersionObjectReference `json:"targetRef"`
	UpdatePolicy   *updatePolicy                             `json:"updatePolicy"`
	ResourcePolicy struct {
		ContainerPolicies []containerPolicy `json:"containerPolicies"`
	} `json:"resourcePolicy"`
	Recommenders []struct {
		Name string `json:"name"`
	} `json:"recommenders"`
	StartupBoost json.RawMessage `json:"startupBoost"`

	// published is the recommendation in the status of a live object.
	published []publishedRecommendation
}

type publishedRecommendation struct {
	ContainerName string              `json:"containerName"`
	Target        corev1.ResourceList `json:"target"`
	LowerBound    corev1.ResourceList `json:"lowerBound"`
	UpperBound    corev1.ResourceList `json:"upperBound"`
}

type updatePolicy struct {
	UpdateMode           string                `json:"updateMode"`
	MinReplicas          *int32                `json:"minReplicas"`
	EvictionRequirements []evictionRequirement `json:"evictionRequirements"`
	EvictAfterOOMSeconds json.RawMessage       `json:"evictAfterOOMSeconds"`
}

type evictionRequirement struct {
	Resources         []corev1.ResourceName `json:"resources"`
	ChangeRequirement string                `json:"changeRequirement"`
}

type containerPolicy struct {
	ContainerName       string                 `json:"containerName"`
	Mode                string                 `json:"mode"`
	MinAllowed          corev1.ResourceList    `json:"minAllowed"`
	MaxAllowed          corev1.ResourceList    `json:"maxAllowed"`
	ControlledResources *[]corev1.ResourceName `json:"controlledResources"`
	ControlledValues    string                 `json:"controlledValues"`

	OOMBumpUpRatio                   json.RawMessage `json:"oomBumpUpRatio"`
	OOMMinBumpUp                     json.RawMessage `json:"oomMinBumpUp"`
	MemoryAggregationIntervalSeconds json.RawMessage `json:"memoryAggregationIntervalSeconds"`
	MemoryAggregationIntervalCount   json.RawMessage `json:"memoryAggregationIntervalCount"`
	StartupBoost                     json.RawMessage `json:"startupBoost"`
}

// Parse reads a VerticalPodAutoscaler and refuses what its admission webhook would. A live
// object is in a cluster already, whose VPA may be newer or have feature gates on: what the model
// lacks is then listed by Unsimulated instead.
func Parse(obj *api.Object) (*Spec, diag.List) {
	check := validator{obj: obj}
	var document struct {
		Status json.RawMessage `json:"status"`
		Spec   Spec            `json:"spec"`
	}
	if err := strictjson.UnmarshalCaseSensitivePreserveInts(obj.Raw, &document); err != nil {
		field := "spec"
		if strings.Contains(err.Error(), "updateMode") {
			field = "spec.updatePolicy.updateMode"
		}
		check.refuse(field, "%s", describeDecodeError(err))
		return nil, check.errs
	}
	vpa := &document.Spec
	if vpa.UpdatePolicy == nil {
		vpa.UpdatePolicy = &updatePolicy{UpdateMode: modeRecreate}
	}
	if obj.Live {
		var status struct {
			Recommendation struct {
				Containers []publishedRecommendation `json:"containerRecommendations"`
			} `json:"recommendation"`
		}
		if document.Status != nil {
			if err := json.Unmarshal(document.Status, &status); err != nil {
				check.refuse("status", "%s", describeDecodeError(err))
				return nil, check.errs
			}
		}
		vpa.published = status.Recommendation.Containers
		return vpa, nil
	}
	for _, field := range api.UnknownFields[Spec](obj, "") {
		check.refuse(field.Path, "unknown field%s", diag.Suggest(field.Name, field.Siblings))
	}
	check.spec(vpa)
	if check.errs != nil {
		return nil, check.errs
	}
	return vpa, nil
}

func describeDecodeError(err error) string {
	text := strings.TrimPrefix(err.Error(), "json: ")
	if strings.Contains(text, "unmarshal bool") && strings.Contains(strings.ToLower(text), "mode") {
		return `a mode must be text, and YAML reads a bare Off as false: write "Off" in quotes`
	}
	return text
}

// Mode is the update mode.
func (v *Spec) Mode() string {
	if v.UpdatePolicy.UpdateMode == "" {
		return modeRecreate
	}
	return v.UpdatePolicy.UpdateMode
}

// MaxAllowed is the cap on a container's recommendations.
func (v *Spec) MaxAllowed(container string) corev1.ResourceList {
	return v.policy(container).MaxAllowed
}

// KeepsLimits tells whether the VPA leaves a container's limits as they are, so that they cap its requests.
func (v *Spec) KeepsLimits(container string) bool {
	return v.policy(container).ControlledValues == requestsOnly
}

// Controls tells whether the VPA recommends that resource for that container.
func (v *Spec) Controls(container string, name corev1.ResourceName) bool {
	policy := v.policy(container)
	return policy.Mode != modeOff && (policy.ControlledResources == nil || slices.Contains(*policy.ControlledResources, name))
}

// unsimulated names the settings that the model does not follow.
func (v *Spec) unsimulated() []string {
	fields := v.gatedFields()
	if !slices.Contains(updateModes, v.Mode()) {
		fields = append(fields, "spec.updatePolicy.updateMode")
	}
	if len(v.Recommenders) > 0 && v.Recommenders[0].Name != "default" {
		fields = append(fields, "spec.recommenders")
	}
	return fields
}

// updates tells whether the VPA changes pods that exist.
func (v *Spec) updates() bool {
	mode := v.Mode()
	return mode == modeRecreate || mode == modeAuto || mode == modeInPlaceOrRecreate
}

// gatedFields lists what is set although it needs one of the VPA's alpha feature gates.
func (v *Spec) gatedFields() []string {
	var fields []string
	note := func(field string, value json.RawMessage) {
		if value != nil && string(value) != "null" {
			fields = append(fields, field)
		}
	}
	note("spec.startupBoost", v.StartupBoost)
	note("spec.updatePolicy.evictAfterOOMSeconds", v.UpdatePolicy.EvictAfterOOMSeconds)
	for i, policy := range v.ResourcePolicy.ContainerPolicies {
		at := policyPath(i)
		note(at+".oomBumpUpRatio", policy.OOMBumpUpRatio)
		note(at+".oomMinBumpUp", policy.OOMMinBumpUp)
		note(at+".memoryAggregationIntervalSeconds", policy.MemoryAggregationIntervalSeconds)
		note(at+".memoryAggregationIntervalCount", policy.MemoryAggregationIntervalCount)
		note(at+".startupBoost", policy.StartupBoost)
	}
	return fields
}

var noPolicy containerPolicy

// policy is the container's own policy, or else the one for "*".
func (v *Spec) policy(container string) *containerPolicy {
	found := &noPolicy
	for i := range v.ResourcePolicy.ContainerPolicies {
		switch policy := &v.ResourcePolicy.ContainerPolicies[i]; policy.ContainerName {
		case container:
			return policy
		case "*":
			found = policy
		}
	}
	return found
}

func policyPath(index int) string {
	return fmt.Sprintf("spec.resourcePolicy.containerPolicies[%d]", index)
}

var updateModes = []string{modeOff, modeInitial, modeRecreate, modeInPlaceOrRecreate, modeAuto}

type validator struct {
	obj  *api.Object
	errs diag.List
}

func (c *validator) refuse(field, format string, args ...any) {
	c.errs.Addf(c.obj.Locate(field), "VerticalPodAutoscaler %s: %s: %s", c.obj.Name, field, fmt.Sprintf(format, args...))
}

func (c *validator) oneOf(field, value string, allowed ...string) {
	if !slices.Contains(allowed, value) {
		c.refuse(field, "%q is not one of %s", value, strings.Join(allowed, ", "))
	}
}

func (c *validator) resources(field string, names []corev1.ResourceName) {
	for i, name := range names {
		c.oneOf(fmt.Sprintf("%s[%d]", field, i), string(name), "cpu", "memory")
	}
}

func (c *validator) spec(vpa *Spec) {
	c.oneOf("apiVersion", c.obj.Version, "v1", "v1beta2")
	if vpa.TargetRef.Kind == "" || vpa.TargetRef.Name == "" {
		c.refuse("spec.targetRef", "a kind and a name are required")
	}
	if len(vpa.Recommenders) > 1 {
		c.refuse("spec.recommenders", "at most one is allowed")
	}
	c.updatePolicy(vpa.UpdatePolicy)
	for i := range vpa.ResourcePolicy.ContainerPolicies {
		c.containerPolicy(policyPath(i), &vpa.ResourcePolicy.ContainerPolicies[i])
	}
}

func (c *validator) updatePolicy(policy *updatePolicy) {
	switch policy.UpdateMode {
	case "":
		c.refuse("spec.updatePolicy.updateMode", "required when there is an updatePolicy")
	case "InPlace": // valid behind a feature gate, and listed by Unsimulated
	default:
		c.oneOf("spec.updatePolicy.updateMode", policy.UpdateMode, updateModes...)
	}
	if policy.MinReplicas != nil && *policy.MinReplicas < 1 {
		c.refuse("spec.updatePolicy.minReplicas", "must be at least 1")
	}
	for i, requirement := range policy.EvictionRequirements {
		at := fmt.Sprintf("spec.updatePolicy.evictionRequirements[%d]", i)
		if len(requirement.Resources) == 0 {
			c.refuse(at+".resources", "required")
		}
		c.resources(at+".resources", requirement.Resources)
		c.oneOf(at+".changeRequirement", requirement.ChangeRequirement, targetHigher, targetLower)
	}
}

func (c *validator) containerPolicy(at string, policy *containerPolicy) {
	if policy.ContainerName == "" {
		c.refuse(at+".containerName", `required; "*" stands for every container`)
	}
	if policy.Mode != "" {
		c.oneOf(at+".mode", policy.Mode, modeAuto, modeOff)
	}
	if policy.ControlledValues != "" {
		c.oneOf(at+".controlledValues", policy.ControlledValues, requestsAndLimits, requestsOnly)
	}
	if policy.Mode == modeOff && policy.ControlledValues == requestsAndLimits {
		c.refuse(at+".controlledValues", "must not be set when the mode is Off")
	}
	if policy.ControlledResources != nil {
		c.resources(at+".controlledResources", *policy.ControlledResources)
	}
	c.bounds(at+".minAllowed", policy.MinAllowed)
	c.bounds(at+".maxAllowed", policy.MaxAllowed)
	for _, name := range quantity.Names {
		least := policy.MinAllowed[name]
		if most, ok := policy.MaxAllowed[name]; ok && most.Cmp(least) < 0 {
			c.refuse(at+".maxAllowed."+string(name), "%s is below minAllowed, %s", &most, &least)
		}
	}
}

func (c *validator) bounds(at string, bounds corev1.ResourceList) {
	for _, name := range slices.Sorted(maps.Keys(bounds)) {
		field, amount := at+"."+string(name), bounds[name]
		if c.oneOf(field, string(name), "cpu", "memory"); !slices.Contains(quantity.Names[:], name) {
			continue
		}
		scale, unit := resource.Scale(0), "bytes"
		if name == corev1.ResourceCPU {
			scale, unit = resource.Milli, "millicores"
		}
		if _, whole := amount.AsScale(scale); !whole || amount.Sign() < 0 {
			c.refuse(field, "%s is not a whole number of %s, zero or more", &amount, unit)
		}
	}
}
