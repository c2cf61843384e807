package dra

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// Inventory is a cluster's device classes and devices. It holds while no object of the InventoryKinds changes.
type Inventory struct {
	// Described is what the function of that name says. If it is false, the rest is empty.
	Described bool
	version   kubeversion.Version
	classes   classLister
	// byResource has the class that answers to each extended resource.
	byResource map[corev1.ResourceName]*resourcev1.DeviceClass
	rules      []*resourcev1.DeviceTaintRule
	// local has the slices of the pools that lie on one node, and shared all others.
	local  map[string][]*resourcev1.ResourceSlice
	shared []*resourcev1.ResourceSlice
	// shortForms is by the text of NodeAnnotation.
	shortForms map[string][]resourcev1.ResourceSliceSpec
	inUse      catalogUse
}

type poolID struct{ driver, pool string }

func poolOf(slice *resourcev1.ResourceSlice) poolID {
	return poolID{slice.Spec.Driver, slice.Spec.Pool.Name}
}

// NewInventory reads the catalog.
func NewInventory(st *cluster.State) *Inventory {
	inv := &Inventory{Described: Described(st) && st.Kubernetes.Has(kubeversion.DynamicResourceAllocation), version: st.Kubernetes}
	if !inv.Described {
		return inv
	}
	inv.local, inv.shortForms = map[string][]*resourcev1.ResourceSlice{}, map[string][]resourcev1.ResourceSliceSpec{}
	inv.classes = all[*resourcev1.DeviceClass](st, cluster.DeviceClasses)
	if inv.version.Has(kubeversion.DRAExtendedResource) {
		inv.byResource = classesByResource(inv.classes)
	}
	if inv.version.Has(kubeversion.DRADeviceTaintRules) {
		inv.rules = all[*resourcev1.DeviceTaintRule](st, cluster.DeviceTaintRules)
	}
	written := all[*resourcev1.ResourceSlice](st, cluster.ResourceSlices)
	homes := map[poolID]string{}
	for _, slice := range written {
		node := ptr.Deref(slice.Spec.NodeName, "")
		if other, seen := homes[poolOf(slice)]; seen && other != node {
			node = ""
		}
		homes[poolOf(slice)] = node
	}
	for _, slice := range written {
		if node := homes[poolOf(slice)]; node != "" {
			inv.local[node] = append(inv.local[node], inv.withRules(slice))
		} else {
			inv.shared = append(inv.shared, inv.withRules(slice))
		}
	}
	return inv
}

// HasSharedDevices reports whether a pod on one node can take a device from another node's.
func (inv *Inventory) HasSharedDevices() bool { return len(inv.shared) > 0 }

// slicesFor lists those that bear on a node, with the taints of the rules.
func (inv *Inventory) slicesFor(node *corev1.Node) []*resourcev1.ResourceSlice {
	list := slices.Concat(inv.local[node.Name], inv.shared)
	text := node.Annotations[NodeAnnotation]
	if text == "" {
		return list
	}
	specs, parsed := inv.shortForms[text]
	if !parsed {
		// Admission has refused an annotation that does not parse.
		specs, _ = ParseAnnotation(text)
		inv.shortForms[text] = specs
	}
	for _, spec := range specs {
		slice := &resourcev1.ResourceSlice{Spec: spec}
		slice.Name, slice.Spec.NodeName, slice.Spec.Pool.Name = node.Name+"-"+spec.Driver, &node.Name, node.Name
		list = append(list, inv.withRules(slice))
	}
	return list
}

// withRules follows resourceslice/tracker/tracker.go, applyPatches, in k8s.io/dynamic-resource-allocation.
func (inv *Inventory) withRules(slice *resourcev1.ResourceSlice) *resourcev1.ResourceSlice {
	tainted := slice
	for _, rule := range inv.rules {
		for i := range slice.Spec.Devices {
			if !Selects(rule, slice.Spec.Driver, slice.Spec.Pool.Name, slice.Spec.Devices[i].Name) {
				continue
			}
			if tainted == slice {
				tainted = slice.DeepCopy()
			}
			tainted.Spec.Devices[i].Taints = append(tainted.Spec.Devices[i].Taints, rule.Spec.Taint)
		}
	}
	return tainted
}

// Selects reports whether a rule taints a device.
func Selects(rule *resourcev1.DeviceTaintRule, driver, pool, device string) bool {
	s := rule.Spec.DeviceSelector
	return s != nil && ptr.Deref(s.Driver, driver) == driver && ptr.Deref(s.Pool, pool) == pool && ptr.Deref(s.Device, device) == device
}

// classLister implements structured.DeviceClassLister.
type classLister []*resourcev1.DeviceClass

func (l classLister) List() ([]*resourcev1.DeviceClass, error) { return l, nil }

func (l classLister) Get(name string) (*resourcev1.DeviceClass, error) {
	if i := slices.IndexFunc(l, func(class *resourcev1.DeviceClass) bool { return class.Name == name }); i >= 0 {
		return l[i], nil
	}
	return nil, fmt.Errorf("device class %s does not exist", name)
}
