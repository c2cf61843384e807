// Package keda is KEDA: it turns a ScaledObject into an HPA, scales its target to and from zero,
// and starts the Jobs of a ScaledJob. File names in comments are those of kedacore/keda.
package keda

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	strictjson "sigs.k8s.io/json"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// ScaledObjects is the kind that scales a workload. A ScaledJob is a workload itself.
var ScaledObjects = schema.GroupKind{Group: "keda.sh", Kind: "ScaledObject"}

// AnnotationPrefix begins the annotations that pause and force scaling.
const AnnotationPrefix = "autoscaling.keda.sh/"

const (
	defaultMaxReplicas = 100
	defaultPolling     = 30
	defaultCooldown    = 300
)

type document struct {
	Spec Spec `json:"spec"`
}

// Spec is what is read of a ScaledObject or a ScaledJob.
type Spec struct {
	PollingInterval *int32    `json:"pollingInterval,omitempty"`
	MinReplicaCount *int32    `json:"minReplicaCount,omitempty"`
	MaxReplicaCount *int32    `json:"maxReplicaCount,omitempty"`
	Triggers        []trigger `json:"triggers,omitempty" unread:"authenticationRef"`

	// These are a ScaledObject's.
	ScaleTargetRef        autoscalingv2.CrossVersionObjectReference `json:"scaleTargetRef,omitzero" unread:"envSourceContainerName"`
	IdleReplicaCount      *int32                                    `json:"idleReplicaCount,omitempty"`
	CooldownPeriod        *int32                                    `json:"cooldownPeriod,omitempty"`
	InitialCooldownPeriod int32                                     `json:"initialCooldownPeriod,omitempty"`
	Advanced              advanced                                  `json:"advanced,omitzero"`
	Fallback              *fallback                                 `json:"fallback,omitempty" unread:"behavior"`

	// These are a ScaledJob's.
	JobTargetRef    *batchv1.JobSpec `json:"jobTargetRef,omitempty"`
	ScalingStrategy scalingStrategy  `json:"scalingStrategy,omitzero" unread:"pendingPodConditions"`
	RolloutStrategy string           `json:"rolloutStrategy,omitempty"`
	Rollout         struct {
		Strategy string `json:"strategy,omitempty"`
	} `json:"rollout,omitzero" unread:"propagationPolicy"`

	object *api.Object
}

type advanced struct {
	HPA struct {
		Name     string                                         `json:"name,omitempty"`
		Behavior *autoscalingv2.HorizontalPodAutoscalerBehavior `json:"behavior,omitempty"`
	} `json:"horizontalPodAutoscalerConfig,omitzero"`
	RestoreToOriginalReplicaCount bool `json:"restoreToOriginalReplicaCount,omitempty"`
	ScalingModifiers              struct {
		Formula string `json:"formula,omitempty"`
	} `json:"scalingModifiers,omitzero" unread:"target activationTarget metricType"`
}

type fallback struct {
	FailureThreshold int32 `json:"failureThreshold"`
	Replicas         int32 `json:"replicas"`
}

type scalingStrategy struct {
	Strategy                          string `json:"strategy,omitempty"`
	CustomScalingQueueLengthDeduction int32  `json:"customScalingQueueLengthDeduction,omitempty"`
	CustomScalingRunningJobPercentage string `json:"customScalingRunningJobPercentage,omitempty"`
	MultipleScalersCalculation        string `json:"multipleScalersCalculation,omitempty"`
}

// isSimulated is false for other kinds, for an object with a stand-in, and for one that `workloads` names.
func isSimulated(o *api.Object) bool {
	if o.Group != ScaledObjects.Group || o.HasStandIn() {
		return false
	}
	return o.GroupKind() == ScaledObjects && o.Untyped() || admission.IsScaledJob(o)
}

func unknownFields(o *api.Object) []api.UnknownField {
	return api.UnknownFields[Spec](o, "successfulJobsHistoryLimit failedJobsHistoryLimit envSourceContainerName")
}

func decode(o *api.Object) (spec *Spec, err error) {
	var written document
	err = strictjson.UnmarshalCaseSensitivePreserveInts(o.Raw, &written)
	spec = &written.Spec
	spec.object = o
	spec.ScaleTargetRef.APIVersion = cmp.Or(spec.ScaleTargetRef.APIVersion, "apps/v1")
	spec.ScaleTargetRef.Kind = cmp.Or(spec.ScaleTargetRef.Kind, "Deployment")
	for i := range spec.Triggers {
		spec.Triggers[i].resolve(spec.Advanced.ScalingModifiers.Formula != "")
	}
	return spec, err
}

// Parse gives nil for an object that KEDA is not simulated for, such as one whose spec a snapshot left out.
func Parse(o *api.Object) *Spec {
	if !isSimulated(o) {
		return nil
	}
	if spec, err := decode(o); err == nil && len(spec.Triggers) > 0 {
		return spec
	}
	return nil
}

// HasCronTrigger reports whether it needs the scenario's clock.
func (s *Spec) HasCronTrigger() bool {
	return slices.ContainsFunc(s.Triggers, func(t trigger) bool { return t.Type == cronType })
}

func (s *Spec) minReplicas() int32 { return ptr.Deref(s.MinReplicaCount, 0) }

func (s *Spec) maxReplicas() int32 { return ptr.Deref(s.MaxReplicaCount, defaultMaxReplicas) }

func seconds(n int32) time.Duration { return loop.After(0, int64(n)) }

func (s *Spec) period() time.Duration {
	return seconds(max(1, ptr.Deref(s.PollingInterval, defaultPolling)))
}

func (s *Spec) hpaName() string { return cmp.Or(s.Advanced.HPA.Name, "keda-hpa-"+s.object.Name) }

// annotated is getBoolAnnotation in scaledobject_types.go: a value that is no boolean counts as true.
func (s *Spec) annotated(name string) bool {
	text, present := s.object.Typed.GetAnnotations()[AnnotationPrefix+name]
	value, err := strconv.ParseBool(text)
	return present && (value || err != nil)
}

func unknownAnnotations(o *api.Object) (found []string) {
	known := []string{"paused", "paused-replicas", "paused-scale-in", "paused-scale-out", "force-activation"}
	for _, key := range slices.Sorted(maps.Keys(o.Typed.GetAnnotations())) {
		if name, ok := strings.CutPrefix(key, AnnotationPrefix); ok && !slices.Contains(known, name) {
			found = append(found, "the unknown annotation "+key+" is not simulated"+diag.Suggest(name, known))
		}
	}
	return found
}

// unknownValues names what KEDA's definitions do not list, and so is taken as the default here.
func (s *Spec) unknownValues() (found []string) {
	oneOf := func(field, value string, known ...string) {
		if value != "" && !slices.Contains(known, value) {
			found = append(found, fmt.Sprintf("%s %q is not simulated; KEDA has %s", field, value, strings.Join(known, ", ")))
		}
	}
	oneOf("spec.scalingStrategy.strategy", s.ScalingStrategy.Strategy, "default", "custom", "accurate", "eager")
	oneOf("spec.scalingStrategy.multipleScalersCalculation", s.ScalingStrategy.MultipleScalersCalculation, "max", "min", "avg", "sum")
	// Older versions of KEDA call the strategy immediate "default".
	oneOf("spec.rollout.strategy", cmp.Or(s.RolloutStrategy, s.Rollout.Strategy), "default", "immediate", "gradual")
	return found
}

func (s *Spec) pausedReplicas() (text string, present bool) {
	text, present = s.object.Typed.GetAnnotations()[AnnotationPrefix+"paused-replicas"]
	return text, present && s.JobTargetRef == nil
}

func (s *Spec) paused() bool {
	_, fixed := s.pausedReplicas()
	return fixed || s.annotated("paused")
}
