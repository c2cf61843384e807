// Package argo reads the fields of an Argo Rollout that decide how many pods it has, and when.
// They are defined in pkg/apis/rollouts/v1alpha1/types.go of argoproj/argo-rollouts.
package argo

import (
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// HashLabel tells the ReplicaSets of a Rollout apart.
const HashLabel = "rollouts-pod-template-hash"

// MetadataAnnotation holds, on a ReplicaSet, the Metadata that its pods have been given.
const MetadataAnnotation = "rollout.argoproj.io/ephemeral-metadata"

// Rollout is the part of a Rollout that a Deployment lacks.
type Rollout struct {
	Spec   Spec
	Status Status
}

// Spec has exactly one strategy, once it is valid.
type Spec struct {
	Strategy       Strategy       `json:"strategy,omitzero"`
	WorkloadRef    WorkloadRef    `json:"workloadRef,omitzero" unread:"apiVersion kind"`
	RollbackWindow RollbackWindow `json:"rollbackWindow,omitzero"`

	MinReadySeconds         int32  `json:"minReadySeconds,omitempty"`
	ProgressDeadlineSeconds *int32 `json:"progressDeadlineSeconds,omitempty"`
	ProgressDeadlineAbort   bool   `json:"progressDeadlineAbort,omitempty"`
}

// ProgressDeadline is how long a rollout may go with no progress, outside its pauses.
func (s *Spec) ProgressDeadline() time.Duration {
	return time.Duration(ptr.Deref(s.ProgressDeadlineSeconds, 600)) * time.Second
}

// Status is how far a snapshot's Rollout has got.
type Status struct {
	StableRS         string `json:"stableRS,omitempty"`
	CurrentPodHash   string `json:"currentPodHash,omitempty"`
	CurrentStepIndex int32  `json:"currentStepIndex,omitempty"`
	Abort            bool   `json:"abort,omitempty"`
}

// WorkloadRef names the Deployment that has the template, and says when to scale that down.
type WorkloadRef struct {
	Name      string `json:"name"`
	ScaleDown string `json:"scaleDown,omitempty"`
}

// RollbackWindow is how many revisions back a rollback skips the steps.
type RollbackWindow struct {
	Revisions int `json:"revisions"`
}

// Strategy is spec.strategy.
type Strategy struct {
	Canary    *Canary    `json:"canary,omitempty" unread:"canaryService stableService analysis pingPong abortScaleDownDelaySeconds"`
	BlueGreen *BlueGreen `json:"blueGreen,omitempty" unread:"activeService previewService maxUnavailable prePromotionAnalysis postPromotionAnalysis abortScaleDownDelaySeconds"`
}

// Common has the fields that both strategies have.
type Common struct {
	AntiAffinity                *AntiAffinity `json:"antiAffinity,omitempty"`
	ScaleDownDelaySeconds       *int32        `json:"scaleDownDelaySeconds,omitempty"`
	ScaleDownDelayRevisionLimit *int32        `json:"scaleDownDelayRevisionLimit,omitempty"`
}

// AntiAffinity keeps new pods off the nodes of stable ones.
type AntiAffinity struct {
	Preferred *struct {
		Weight int32 `json:"weight"`
	} `json:"preferredDuringSchedulingIgnoredDuringExecution,omitempty"`
	Required *struct{} `json:"requiredDuringSchedulingIgnoredDuringExecution,omitempty"`
}

// Metadata is what pods have for as long as their ReplicaSet is the new one, or the stable one.
type Metadata struct {
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// BlueGreen runs the new pods beside all the old ones.
type BlueGreen struct {
	Common
	PreviewReplicaCount  *int32 `json:"previewReplicaCount,omitempty"`
	AutoPromotionEnabled *bool  `json:"autoPromotionEnabled,omitempty"`
	AutoPromotionSeconds int32  `json:"autoPromotionSeconds,omitempty"`

	PreviewMetadata *Metadata `json:"previewMetadata,omitempty"`
	ActiveMetadata  *Metadata `json:"activeMetadata,omitempty"`
}

// Canary moves to the new pods in steps.
type Canary struct {
	Common
	Steps          []Step              `json:"steps,omitempty"`
	MaxSurge       *intstr.IntOrString `json:"maxSurge,omitempty"`
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	TrafficRouting *struct {
		MaxTrafficWeight *int32 `json:"maxTrafficWeight,omitempty"`
	} `json:"trafficRouting,omitempty" unread:"*"`
	DynamicStableScale       bool  `json:"dynamicStableScale,omitempty"`
	MinPodsPerReplicaSet     int32 `json:"minPodsPerReplicaSet,omitempty"`
	ReplicaProgressThreshold *struct {
		Type  string `json:"type"`
		Value int32  `json:"value"`
	} `json:"replicaProgressThreshold,omitempty"`

	CanaryMetadata *Metadata `json:"canaryMetadata,omitempty"`
	StableMetadata *Metadata `json:"stableMetadata,omitempty"`
}

// Step has one field set.
type Step struct {
	SetWeight      *int32       `json:"setWeight,omitempty"`
	SetCanaryScale *CanaryScale `json:"setCanaryScale,omitempty"`
	Pause          *Pause       `json:"pause,omitempty"`
	Analysis       *struct{}    `json:"analysis,omitempty" unread:"*"`
	Experiment     *struct{}    `json:"experiment,omitempty" unread:"*"`
	SetHeaderRoute *struct{}    `json:"setHeaderRoute,omitempty" unread:"*"`
	SetMirrorRoute *struct{}    `json:"setMirrorRoute,omitempty" unread:"*"`
	Plugin         *struct{}    `json:"plugin,omitempty" unread:"*"`
}

// CanaryScale sizes the canary apart from its traffic.
type CanaryScale struct {
	Weight             *int32 `json:"weight,omitempty"`
	Replicas           *int32 `json:"replicas,omitempty"`
	MatchTrafficWeight bool   `json:"matchTrafficWeight,omitempty"`
}

// Pause lasts until somebody promotes the Rollout, unless it has a duration.
type Pause struct {
	Duration *intstr.IntOrString `json:"duration,omitempty"`
}

// Seconds is 0 for a manual pause, and negative for a duration that cannot be read.
func (p *Pause) Seconds() int64 {
	if p.Duration == nil {
		return 0
	}
	if seconds, err := strconv.ParseInt(p.Duration.String(), 10, 32); err == nil {
		return seconds
	}
	if d, err := time.ParseDuration(p.Duration.StrVal); err == nil {
		return int64(d.Seconds())
	}
	return -1
}

// MaxWeight is the weight of all traffic.
func (c *Canary) MaxWeight() int32 {
	if c.TrafficRouting == nil {
		return 100
	}
	return ptr.Deref(c.TrafficRouting.MaxTrafficWeight, 100)
}

// Metadata is that of whichever strategy is set. Either may be nil.
func (s Strategy) Metadata() (latest, stable *Metadata) {
	if s.Canary != nil {
		return s.Canary.CanaryMetadata, s.Canary.StableMetadata
	}
	return s.BlueGreen.PreviewMetadata, s.BlueGreen.ActiveMetadata
}

// Common is that of whichever strategy is set.
func (s Strategy) Common() *Common {
	if s.Canary != nil {
		return &s.Canary.Common
	}
	return &s.BlueGreen.Common
}
