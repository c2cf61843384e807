package snapshot

import (
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// deviceDocument has a spec even if that is empty, which tells it from one that an older snapshot wrote.
type deviceDocument[Spec any] struct {
	head
	Spec   Spec                           `json:"spec"`
	Status resourcev1.ResourceClaimStatus `json:"status,omitzero"`
}

// stripDevices keeps all but the drivers' configuration and status, which may hold anything. It gives nil for other kinds.
func stripDevices(h head, typed metav1.Object) any {
	switch t := typed.(type) {
	case *resourcev1.DeviceClass:
		t.Spec.Config = nil
		return deviceDocument[resourcev1.DeviceClassSpec]{head: h, Spec: t.Spec}
	case *resourcev1.DeviceTaintRule:
		return deviceDocument[resourcev1.DeviceTaintRuleSpec]{head: h, Spec: t.Spec}
	case *resourcev1.ResourceSlice:
		return deviceDocument[resourcev1.ResourceSliceSpec]{head: h, Spec: t.Spec}
	case *resourcev1.ResourceClaimTemplate:
		t.Spec.ObjectMeta, t.Spec.Spec.Devices.Config = innerMeta(t.Spec.ObjectMeta), nil
		return deviceDocument[resourcev1.ResourceClaimTemplateSpec]{head: h, Spec: t.Spec}
	case *resourcev1.ResourceClaim:
		if t.Spec.Devices.Config, t.Status.Devices = nil, nil; t.Status.Allocation != nil {
			t.Status.Allocation.Devices.Config, t.Status.Allocation.AllocationTimestamp = nil, nil
		}
		return deviceDocument[resourcev1.ResourceClaimSpec]{h, t.Spec, t.Status}
	}
	return nil
}
