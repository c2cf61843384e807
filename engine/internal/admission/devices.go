package admission

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/dra"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// deviceClaimOf finds what a ResourceClaim or its template asks for. It is nil for any other object.
func deviceClaimOf(typed metav1.Object) (*resourcev1.DeviceClaim, *field.Path) {
	switch o := typed.(type) {
	case *resourcev1.ResourceClaim:
		return &o.Spec.Devices, specPath.Child("devices")
	case *resourcev1.ResourceClaimTemplate:
		return &o.Spec.Spec.Devices, specPath.Child("spec", "devices")
	}
	return nil, nil
}

// defaultDeviceClaim follows pkg/apis/resource/v1/defaults.go.
func defaultDeviceClaim(claim *resourcev1.DeviceClaim) {
	fill := func(mode *resourcev1.DeviceAllocationMode, count *int64, tolerations []resourcev1.DeviceToleration) {
		if *mode = cmp.Or(*mode, resourcev1.DeviceAllocationModeExactCount); *mode == resourcev1.DeviceAllocationModeExactCount {
			*count = cmp.Or(*count, 1)
		}
		for i := range tolerations {
			tolerations[i].Operator = cmp.Or(tolerations[i].Operator, resourcev1.DeviceTolerationOpEqual)
		}
	}
	for _, request := range claim.Requests {
		if r := request.Exactly; r != nil {
			fill(&r.AllocationMode, &r.Count, r.Tolerations)
		}
		for i := range request.FirstAvailable {
			r := &request.FirstAvailable[i]
			fill(&r.AllocationMode, &r.Count, r.Tolerations)
		}
	}
}

// devices checks what bears on allocation in any object of resource.k8s.io (pkg/apis/resource/validation/validation.go).
func (v *validator) devices(typed metav1.Object) {
	switch o := typed.(type) {
	case *resourcev1.DeviceClass:
		v.deviceSelectors(o.Spec.Selectors, specPath.Child("selectors"))
		if name := o.Spec.ExtendedResourceName; name != nil {
			v.invalidIf(!isExtended(corev1.ResourceName(*name)), specPath.Child("extendedResourceName"), *name, "must be a valid extended resource name")
		}
	case *resourcev1.ResourceSlice:
		v.resourceSlice(&o.Spec)
	case *resourcev1.DeviceTaintRule:
		v.deviceTaint(o.Spec.Taint, specPath.Child("taint"))
	default:
		v.deviceClaim(deviceClaimOf(typed))
	}
}

func (v *validator) deviceClaim(claim *resourcev1.DeviceClaim, path *field.Path) {
	names := map[string]bool{}
	for i, request := range claim.Requests {
		at := path.Child("requests").Index(i)
		v.format(request.Name, at.Child("name"), isDNSLabel)
		v.unique(names, request.Name, at)
		v.requiredIf(request.Exactly == nil && len(request.FirstAvailable) == 0, at, "exactly one of `exactly` or `firstAvailable` is required")
		v.forbiddenIf(request.Exactly != nil && len(request.FirstAvailable) > 0, at, "exactly one of `exactly` or `firstAvailable` is required, but multiple fields are set")
		if r := request.Exactly; r != nil {
			v.deviceRequest(r.DeviceClassName, r.Selectors, r.AllocationMode, r.Count, at.Child("exactly"))
		}
		if count := len(request.FirstAvailable); count > resourcev1.FirstAvailableDeviceRequestMaxSize {
			v.add(field.TooMany(at.Child("firstAvailable"), count, resourcev1.FirstAvailableDeviceRequestMaxSize))
		}
		for j, r := range request.FirstAvailable {
			at := at.Child("firstAvailable").Index(j)
			v.format(r.Name, at.Child("name"), isDNSLabel)
			v.unique(names, request.Name+"/"+r.Name, at)
			v.deviceRequest(r.DeviceClassName, r.Selectors, r.AllocationMode, r.Count, at)
		}
	}
	for i, constraint := range claim.Constraints {
		at := path.Child("constraints").Index(i)
		v.requiredIf(constraint.MatchAttribute == nil && constraint.DistinctAttribute == nil, at, `exactly one of "matchAttribute" or "distinctAttribute" is required`)
		for j, name := range constraint.Requests {
			v.invalidIf(!names[name], at.Child("requests").Index(j), name, "must be the name of a request in the claim or the name of a request and a subrequest separated by '/'")
		}
	}
}

func (v *validator) deviceRequest(class string, selectors []resourcev1.DeviceSelector, mode resourcev1.DeviceAllocationMode, count int64, path *field.Path) {
	v.requiredIf(class == "", path.Child("deviceClassName"), "")
	v.optionalName(class, path.Child("deviceClassName"))
	v.deviceSelectors(selectors, path.Child("selectors"))
	oneOf(v, &mode, path.Child("allocationMode"), resourcev1.DeviceAllocationModeAll, resourcev1.DeviceAllocationModeExactCount)
	v.invalidIf(mode == resourcev1.DeviceAllocationModeAll && count != 0, path.Child("count"), count, "must not be specified when allocationMode is 'All'")
	v.invalidIf(count < 0, path.Child("count"), count, "must be greater than zero")
}

func (v *validator) deviceSelectors(selectors []resourcev1.DeviceSelector, path *field.Path) {
	for i, selector := range selectors {
		at := path.Index(i).Child("cel")
		if v.requiredIf(selector.CEL == nil, at, ""); selector.CEL == nil {
			continue
		}
		at, expression := at.Child("expression"), selector.CEL.Expression
		if len(expression) > resourcev1.CELSelectorExpressionMaxLength {
			v.add(field.TooLong(at, "", resourcev1.CELSelectorExpressionMaxLength))
		} else if compiled := dra.Vet(expression); compiled.Error != nil {
			// The lines after the first draw the expression again.
			detail, _, _ := strings.Cut(compiled.Error.Detail, "\n")
			v.add(field.Invalid(at, expression, detail))
		} else {
			v.forbiddenIf(compiled.MaxCost > resourcev1.CELSelectorExpressionMaxCost, at, "too complex, exceeds cost limit")
		}
	}
}

func (v *validator) resourceSlice(spec *resourcev1.ResourceSliceSpec) {
	v.requiredIf(spec.Driver == "", specPath.Child("driver"), "")
	v.requiredIf(spec.Pool.Name == "", specPath.Child("pool", "name"), "")
	v.invalidIf(spec.Pool.ResourceSliceCount <= 0, specPath.Child("pool", "resourceSliceCount"), spec.Pool.ResourceSliceCount, "must be greater than zero")
	places := countSet(ptr.Deref(spec.NodeName, "") != "", spec.NodeSelector != nil, ptr.Deref(spec.AllNodes, false), ptr.Deref(spec.PerDeviceNodeSelection, false))
	v.invalidIf(places != 1, specPath, places, "exactly one of `nodeName`, `nodeSelector`, `allNodes`, `perDeviceNodeSelection` is required")
	if len(spec.Devices) > resourcev1.ResourceSliceMaxDevices {
		v.add(field.TooMany(specPath.Child("devices"), len(spec.Devices), resourcev1.ResourceSliceMaxDevices))
	}
	names := map[string]bool{}
	for i := range spec.Devices {
		device, at := &spec.Devices[i], specPath.Child("devices").Index(i)
		v.format(device.Name, at.Child("name"), isDNSLabel)
		v.unique(names, device.Name, at)
		for name, a := range device.Attributes {
			values := countSet(a.IntValue != nil, a.BoolValue != nil, a.StringValue != nil, a.VersionValue != nil)
			v.invalidIf(values != 1, at.Child("attributes").Key(string(name)), values, "exactly one of int, bool, string or version must be specified")
		}
		for j, taint := range device.Taints {
			v.deviceTaint(taint, at.Child("taints").Index(j))
		}
	}
}

func countSet(fields ...bool) (count int) {
	for _, set := range fields {
		if set {
			count++
		}
	}
	return count
}

func (v *validator) deviceTaint(taint resourcev1.DeviceTaint, path *field.Path) {
	v.format(taint.Key, path.Child("key"), isLabelKey)
	oneOf(v, &taint.Effect, path.Child("effect"), resourcev1.DeviceTaintEffectNoExecute, resourcev1.DeviceTaintEffectNoSchedule, resourcev1.DeviceTaintEffectNone)
}

// podResourceClaims follows pkg/apis/core/validation/validation.go, validatePodResourceClaims.
func (v *validator) podResourceClaims(spec *corev1.PodSpec, path *field.Path) {
	names := map[string]bool{}
	for i, claim := range spec.ResourceClaims {
		at := path.Child("resourceClaims").Index(i)
		v.format(claim.Name, at.Child("name"), isDNSLabel)
		v.unique(names, claim.Name, at.Child("name"))
		v.invalidIf((claim.ResourceClaimName == nil) == (claim.ResourceClaimTemplateName == nil), at, claim.Name, "must specify one of: `resourceClaimName`, `resourceClaimTemplateName`")
	}
	check := func(containers []corev1.Container, path *field.Path) {
		for i := range containers {
			for j, claim := range containers[i].Resources.Claims {
				v.invalidIf(!names[claim.Name], path.Index(i).Child("resources", "claims").Index(j), claim.Name, "must be one of the names in pod.spec.resourceClaims")
			}
		}
	}
	check(spec.InitContainers, path.Child("initContainers"))
	check(spec.Containers, path.Child("containers"))
}

// nodeDevices checks the annotation that the short form writes, in case a user has.
func (v *validator) nodeDevices(node *corev1.Node) {
	if text := node.Annotations[dra.NodeAnnotation]; text != "" {
		_, err := dra.ParseAnnotation(text)
		v.forbiddenIf(err != nil, metadataPath.Child("annotations").Key(dra.NodeAnnotation), "is for the short form of nodes to write; use a ResourceSlice")
	}
}

// devices follows dropDisabledFields in each strategy.go of pkg/registry/resource.
func (d *dropper) devices(typed metav1.Object) {
	switch o := typed.(type) {
	case *resourcev1.DeviceClass:
		dropPointer(d, kubeversion.DRAExtendedResource, &o.Spec.ExtendedResourceName, specPath.Child("extendedResourceName"))
	case *resourcev1.ResourceSlice:
		dropList(d, kubeversion.DRAPartitionableDevices, &o.Spec.SharedCounters, specPath.Child("sharedCounters"))
		dropPointer(d, kubeversion.DRAPartitionableDevices, &o.Spec.PerDeviceNodeSelection, specPath.Child("perDeviceNodeSelection"))
		for i := range o.Spec.Devices {
			device, at := &o.Spec.Devices[i], specPath.Child("devices").Index(i)
			dropList(d, kubeversion.DRAPartitionableDevices, &device.ConsumesCounters, at.Child("consumesCounters"))
			dropList(d, kubeversion.DRADeviceTaints, &device.Taints, at.Child("taints"))
			dropPointer(d, kubeversion.DRADeviceBindingConditions, &device.BindsToNode, at.Child("bindsToNode"))
			dropList(d, kubeversion.DRADeviceBindingConditions, &device.BindingConditions, at.Child("bindingConditions"))
			dropList(d, kubeversion.DRADeviceBindingConditions, &device.BindingFailureConditions, at.Child("bindingFailureConditions"))
			dropPointer(d, kubeversion.DRAConsumableCapacity, &device.AllowMultipleAllocations, at.Child("allowMultipleAllocations"))
		}
	}
	claim, path := deviceClaimOf(typed)
	if claim == nil {
		return
	}
	for i, request := range claim.Requests {
		at := path.Child("requests").Index(i)
		if r := request.Exactly; r != nil {
			dropList(d, kubeversion.DRADeviceTaints, &r.Tolerations, at.Child("exactly", "tolerations"))
			dropPointer(d, kubeversion.DRAConsumableCapacity, &r.Capacity, at.Child("exactly", "capacity"))
		}
		for j := range request.FirstAvailable {
			r, at := &request.FirstAvailable[j], at.Child("firstAvailable").Index(j)
			dropList(d, kubeversion.DRADeviceTaints, &r.Tolerations, at.Child("tolerations"))
			dropPointer(d, kubeversion.DRAConsumableCapacity, &r.Capacity, at.Child("capacity"))
		}
	}
	for i := range claim.Constraints {
		dropPointer(d, kubeversion.DRAConsumableCapacity, &claim.Constraints[i].DistinctAttribute, path.Child("constraints").Index(i).Child("distinctAttribute"))
	}
}
