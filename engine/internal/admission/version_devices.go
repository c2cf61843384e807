package admission

import (
	"maps"
	"slices"

	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// devices follows dropDisabledFields in each strategy.go of pkg/registry/resource.
func (d *dropper) devices(typed metav1.Object) {
	switch o := typed.(type) {
	case *resourcev1.DeviceClass:
		dropPointer(d, kubeversion.DRAExtendedResource, &o.Spec.ExtendedResourceName, specPath.Child("extendedResourceName"))
	case *resourcev1.ResourceSlice:
		dropPointer(d, kubeversion.DRAPartitionableDevices, &o.Spec.PerDeviceNodeSelection, specPath.Child("perDeviceNodeSelection"))
		dropList(d, kubeversion.DRAPartitionableDevices, &o.Spec.SharedCounters, specPath.Child("sharedCounters"))
		dropPointer(d, kubeversion.Alpha, &o.Spec.PartitionTypeAttribute, specPath.Child("partitionTypeAttribute"))
		dropList(d, kubeversion.Alpha, &o.Spec.SkipNodeOperations, specPath.Child("skipNodeOperations"))
		for i := range o.Spec.Devices {
			d.device(&o.Spec.Devices[i], specPath.Child("devices").Index(i))
		}
	}
	claim, path := deviceClaimOf(typed)
	if claim == nil {
		return
	}
	keeps := d.version.Has(kubeversion.ClaimsKeepDisabledFields)
	dropTolerations := func(list *[]resourcev1.DeviceToleration, request *fieldPath) {
		if !keeps {
			dropList(d, kubeversion.DRADeviceTaints, list, request.Child("tolerations"))
		}
	}
	for i, request := range claim.Requests {
		at := path.Child("requests").Index(i)
		if r := request.Exactly; r != nil {
			dropTolerations(&r.Tolerations, at.Child("exactly"))
			dropPointer(d, kubeversion.DRAConsumableCapacity, &r.Capacity, at.Child("exactly.capacity"))
			dropList(d, kubeversion.Alpha, &r.DerivedAttributes, at.Child("exactly.derivedAttributes"))
		}
		for j := range request.FirstAvailable {
			r, at := &request.FirstAvailable[j], at.Child("firstAvailable").Index(j)
			dropTolerations(&r.Tolerations, at)
			dropPointer(d, kubeversion.DRAConsumableCapacity, &r.Capacity, at.Child("capacity"))
			dropList(d, kubeversion.Alpha, &r.DerivedAttributes, at.Child("derivedAttributes"))
		}
	}
	if keeps {
		return
	}
	for i := range claim.Constraints {
		dropPointer(d, kubeversion.DRAConsumableCapacity, &claim.Constraints[i].DistinctAttribute, path.Child("constraints").Index(i).Child("distinctAttribute"))
	}
}

func (d *dropper) device(device *resourcev1.Device, path *fieldPath) {
	dropList(d, kubeversion.DRAPartitionableDevices, &device.ConsumesCounters, path.Child("consumesCounters"))
	dropList(d, kubeversion.DRADeviceTaints, &device.Taints, path.Child("taints"))
	dropPointer(d, kubeversion.DRADeviceBindingConditions, &device.BindsToNode, path.Child("bindsToNode"))
	dropList(d, kubeversion.DRADeviceBindingConditions, &device.BindingConditions, path.Child("bindingConditions"))
	dropList(d, kubeversion.DRADeviceBindingConditions, &device.BindingFailureConditions, path.Child("bindingFailureConditions"))
	dropPointer(d, kubeversion.DRAConsumableCapacity, &device.AllowMultipleAllocations, path.Child("allowMultipleAllocations"))
	for _, name := range slices.Sorted(maps.Keys(device.Capacity)) {
		capacity := device.Capacity[name]
		dropPointer(d, kubeversion.DRAConsumableCapacity, &capacity.RequestPolicy, path.Child("capacity").Key(string(name)).Child("requestPolicy"))
		device.Capacity[name] = capacity
	}
	for i := range device.ConsumesCounters {
		dropList(d, kubeversion.Alpha, &device.ConsumesCounters[i].CompatibilityGroups, path.Child("consumesCounters").Index(i).Child("compatibilityGroups"))
	}
	if d.drops(kubeversion.Alpha, len(device.NodeAllocatableResources) > 0, path.Child("nodeAllocatableResources")) {
		device.NodeAllocatableResources = nil
	}
}
