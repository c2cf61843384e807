package dra

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/dynamic-resource-allocation/cel"
	"k8s.io/dynamic-resource-allocation/structured"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// classesByResource gives a name that two classes want to the newer, and then to the first by name
// (deviceclass/extendedresourcecache in k8s.io/dynamic-resource-allocation).
func classesByResource(classes []*resourcev1.DeviceClass) map[corev1.ResourceName]*resourcev1.DeviceClass {
	byResource := map[corev1.ResourceName]*resourcev1.DeviceClass{}
	for _, class := range classes {
		byResource[corev1.ResourceName(resourcev1.ResourceDeviceClassPrefix+class.Name)] = class
		if class.Spec.ExtendedResourceName == nil {
			continue
		}
		name := corev1.ResourceName(*class.Spec.ExtendedResourceName)
		if rival := byResource[name]; rival == nil || isNewer(class, rival) {
			byResource[name] = class
		}
	}
	return byResource
}

// isNewer takes a class with no timestamp to be made in this run.
func isNewer(a, b *resourcev1.DeviceClass) bool {
	return !b.CreationTimestamp.IsZero() && (a.CreationTimestamp.IsZero() || b.CreationTimestamp.Before(&a.CreationTimestamp))
}

// Backs reports whether devices can stand for an extended resource.
func (inv *Inventory) Backs(name corev1.ResourceName) bool { return inv.byResource[name] != nil }

// BacksAny reports whether devices can stand for any request of a template.
func (inv *Inventory) BacksAny(t *cluster.Template) bool {
	return slices.ContainsFunc(t.Requests.Other, func(a cluster.Amount) bool { return a.Value != 0 && inv.Backs(a.Name) })
}

func isExtended(name corev1.ResourceName) bool {
	text := string(name)
	return strings.HasPrefix(text, resourcev1.ResourceDeviceClassPrefix) ||
		strings.Contains(text, "/") && !strings.Contains(text, corev1.ResourceDefaultNamespacePrefix)
}

// extendedClaim asks for the extended resources that a node does not advertise. It is not ok if the
// node lacks one that no class backs (extendeddynamicresources.go, filterExtendedResources).
func (inv *Inventory) extendedClaim(pod *cluster.Pod, node *cluster.NodeSpec) (c Claim, ok bool) {
	var requests []resourcev1.DeviceRequest
	for _, wanted := range pod.Template.Requests.Other {
		_, listed := node.Object.Status.Allocatable[wanted.Name]
		switch {
		case wanted.Value == 0 || !isExtended(wanted.Name):
		case inv.Backs(wanted.Name) && node.Allocatable.Of(wanted.Name) == 0:
			requests = append(requests, requestsFor(&pod.Template.Pod.Spec, wanted.Name, inv.byResource[wanted.Name].Name)...)
		case !listed:
			return c, false
		}
	}
	slices.SortFunc(requests, func(a, b resourcev1.DeviceRequest) int { return cmp.Compare(a.Name, b.Name) })
	return madeFor(pod, "extended-resources", resourcev1.ResourceClaimSpec{Devices: resourcev1.DeviceClaim{Requests: requests}}), true
}

// requestsFor has a request for each container that keeps running. An init container borrows the
// devices of those that start after it, and one more request covers the largest shortfall
// (extendeddynamicresources.go, createRequestsAndMappings).
func requestsFor(spec *corev1.PodSpec, name corev1.ResourceName, class string) (requests []resourcev1.DeviceRequest) {
	containers := slices.Concat(spec.InitContainers, spec.Containers)
	request := func(i int, count int64) resourcev1.DeviceRequest {
		place := slices.Index(slices.Sorted(maps.Keys(containers[i].Resources.Requests)), name)
		return resourcev1.DeviceRequest{
			Name:    fmt.Sprintf("container-%d-request-%d", i, place),
			Exactly: &resourcev1.ExactDeviceRequest{DeviceClassName: class, AllocationMode: resourcev1.DeviceAllocationModeExactCount, Count: count},
		}
	}
	var later, shortfall int64
	neediest := 0
	for i, c := range slices.Backward(containers) {
		amount := c.Resources.Requests[name]
		switch count := amount.Value(); {
		case count == 0:
		case i >= len(spec.InitContainers) || ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways:
			requests, later = append(requests, request(i, count)), later+count
		case count-later >= shortfall:
			neediest, shortfall = i, count-later
		}
	}
	if shortfall > 0 {
		requests = append(requests, request(neediest, shortfall))
	}
	return requests
}

// Totals counts the devices that stand for an extended resource on a node, and how many are in use
// (noderesources/resource_allocation.go, calculateDRAResourceTotals).
func (inv *Inventory) Totals(st *cluster.State, node cluster.NodeID, name corev1.ResourceName) (capacity, allocated int64) {
	object, class := st.Nodes[node].Object, inv.byResource[name]
	list := inv.slicesFor(object)
	inUse := inv.allocatedState(st, node, list)
	for _, slice := range list {
		for i := range slice.Spec.Devices {
			spec, device := &slice.Spec, &slice.Spec.Devices[i]
			if !inv.reaches(object, spec, device) {
				continue
			}
			matches, err := inv.selects(class, spec.Driver, device)
			if err != nil {
				return 0, 0
			}
			if !matches {
				continue
			}
			if capacity++; structured.IsDeviceAllocated(structured.MakeDeviceID(spec.Driver, spec.Pool.Name, device.Name), &inUse) {
				allocated++
			}
		}
	}
	return capacity, allocated
}

func (inv *Inventory) reaches(node *corev1.Node, spec *resourcev1.ResourceSliceSpec, device *resourcev1.Device) bool {
	name, everywhere, selector := spec.NodeName, spec.AllNodes, spec.NodeSelector
	if ptr.Deref(spec.PerDeviceNodeSelection, false) {
		name, everywhere, selector = device.NodeName, device.AllNodes, device.NodeSelector
	}
	// A selector that does not parse matches nothing.
	matches, _ := structured.NodeMatches(inv.features(), node, ptr.Deref(name, ""), ptr.Deref(everywhere, false), selector)
	return matches
}

func (inv *Inventory) selects(class *resourcev1.DeviceClass, driver string, device *resourcev1.Device) (bool, error) {
	for _, selector := range class.Spec.Selectors {
		if selector.CEL == nil {
			continue
		}
		compiled := Compile(inv.version, selector.CEL.Expression)
		if compiled.Error != nil {
			return false, compiled.Error
		}
		matches, _, err := compiled.DeviceMatches(context.Background(), cel.Device{Driver: driver, Attributes: device.Attributes, Capacity: device.Capacity})
		if !matches || err != nil {
			return false, err
		}
	}
	return true, nil
}
