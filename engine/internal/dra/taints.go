package dra

import (
	"math"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/dynamic-resource-allocation/resourceclaim"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// EvictingTaint is a NoExecute taint of a slice or of a rule.
type EvictingTaint struct {
	// ID stays the same for as long as the taint is there.
	ID   string
	rule *resourcev1.DeviceTaintRule
}

// EvictingTaints lists them in a fixed order.
func EvictingTaints(st *cluster.State) (taints []EvictingTaint) {
	add := func(owner string, rule *resourcev1.DeviceTaintRule) {
		if taint := rule.Spec.Taint; taint.Effect == resourcev1.DeviceTaintEffectNoExecute {
			taints = append(taints, EvictingTaint{owner + " " + taint.Key + "=" + taint.Value, rule})
		}
	}
	if st.Kubernetes.Has(kubeversion.DRADeviceTaints) {
		for _, slice := range all[*resourcev1.ResourceSlice](st, cluster.ResourceSlices) {
			for i := range slice.Spec.Devices {
				device := &slice.Spec.Devices[i]
				for _, taint := range device.Taints {
					selector := &resourcev1.DeviceTaintSelector{Driver: &slice.Spec.Driver, Pool: &slice.Spec.Pool.Name, Device: &device.Name}
					add(slice.Name+"/"+device.Name, &resourcev1.DeviceTaintRule{Spec: resourcev1.DeviceTaintRuleSpec{DeviceSelector: selector, Taint: taint}})
				}
			}
		}
	}
	if st.Kubernetes.Has(kubeversion.DRADeviceTaintRules) {
		for _, rule := range all[*resourcev1.DeviceTaintRule](st, cluster.DeviceTaintRules) {
			add(rule.Name, rule)
		}
	}
	return taints
}

// Key is the taint's key.
func (t EvictingTaint) Key() string { return t.rule.Spec.Taint.Key }

// Evicts reports whether the taint evicts the holder of a device, and how many seconds after it was added
// (pkg/controller/devicetainteviction/device_taint_eviction.go, claimEvictionTime).
func (t EvictingTaint) Evicts(held *resourcev1.DeviceRequestAllocationResult) (seconds int64, evicts bool) {
	if !Selects(t.rule, held.Driver, held.Pool, held.Device) {
		return 0, false
	}
	seconds = math.MaxInt64
	for _, toleration := range held.Tolerations {
		switch {
		case toleration.Effect != resourcev1.DeviceTaintEffectNoExecute || !resourceclaim.ToleratesTaint(toleration, t.rule.Spec.Taint):
		case toleration.TolerationSeconds == nil:
			return 0, false
		default:
			seconds = min(seconds, *toleration.TolerationSeconds)
		}
	}
	if seconds == math.MaxInt64 {
		return 0, true
	}
	return seconds, true
}
