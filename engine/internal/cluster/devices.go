package cluster

import (
	"github.com/zeebo/xxh3"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The kinds of dynamic resource allocation.
var (
	DeviceClasses          = schema.GroupKind{Group: resourcev1.GroupName, Kind: "DeviceClass"}
	DeviceTaintRules       = schema.GroupKind{Group: resourcev1.GroupName, Kind: "DeviceTaintRule"}
	ResourceClaims         = schema.GroupKind{Group: resourcev1.GroupName, Kind: "ResourceClaim"}
	ResourceClaimTemplates = schema.GroupKind{Group: resourcev1.GroupName, Kind: "ResourceClaimTemplate"}
	ResourceSlices         = schema.GroupKind{Group: resourcev1.GroupName, Kind: "ResourceSlice"}
)

// PodDevices are those of the ResourceClaims that were made for one pod. Such claims are not in the
// catalog, so they go with the pod, and its name does not matter. It is immutable.
type PodDevices struct {
	Results []resourcev1.DeviceRequestAllocationResult `state:"derived"`
	// Digest is equal for equal results, also on two nodes that each name their pool after themselves.
	Digest xxh3.Uint128 `state:"keyed"`
}

// NewPodDevices wraps what a pod was given on a node.
func NewPodDevices(results []resourcev1.DeviceRequestAllocationResult, node string) *PodDevices {
	var content []byte
	for _, result := range results {
		if result.Pool == node {
			result.Pool = ""
		}
		// Generated marshallers write maps in key order, and fail on nothing that a result can hold.
		encoded, _ := result.Marshal()
		content = append(content, encoded...)
	}
	return &PodDevices{results, xxh3.Hash128(content)}
}

// MayUseDevices is false of the pods that dynamic resource allocation has nothing to do with.
func (t *Template) MayUseDevices() bool {
	return len(t.Pod.Spec.ResourceClaims) > 0 || len(t.Requests.Other) > 0
}
