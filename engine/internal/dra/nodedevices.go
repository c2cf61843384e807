package dra

import (
	"encoding/json"
	"slices"
	"strconv"

	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// NodeAnnotation holds the devices of a node's short form. As a part of the node, they are copied
// to every node that is like it.
const NodeAnnotation = "sched-test/devices"

// DeviceSet is some alike devices on one node, named NAME-0, NAME-1 and so on.
type DeviceSet struct {
	Driver     string                                                  `json:"driver"`
	Name       string                                                  `json:"name"`
	Count      int                                                     `json:"count"`
	Attributes map[resourcev1.QualifiedName]resourcev1.DeviceAttribute `json:"attributes,omitempty"`
	Capacity   map[resourcev1.QualifiedName]resourcev1.DeviceCapacity  `json:"capacity,omitempty"`
}

// Annotation is the value of NodeAnnotation.
func Annotation(sets []DeviceSet) string {
	// Nothing in a DeviceSet can fail to marshal.
	text, _ := json.Marshal(sets)
	return string(text)
}

// ParseAnnotation gives a slice for each driver, with no node or pool name yet.
func ParseAnnotation(text string) (specs []resourcev1.ResourceSliceSpec, err error) {
	var sets []DeviceSet
	if err := json.Unmarshal([]byte(text), &sets); err != nil {
		return nil, err
	}
	for _, set := range sets {
		i := slices.IndexFunc(specs, func(spec resourcev1.ResourceSliceSpec) bool { return spec.Driver == set.Driver })
		if i < 0 {
			i, specs = len(specs), append(specs, resourcev1.ResourceSliceSpec{Driver: set.Driver, Pool: resourcev1.ResourcePool{ResourceSliceCount: 1}})
		}
		for n := range min(set.Count, resourcev1.ResourceSliceMaxDevices) {
			specs[i].Devices = append(specs[i].Devices, resourcev1.Device{Name: set.Name + "-" + strconv.Itoa(n), Attributes: set.Attributes, Capacity: set.Capacity})
		}
	}
	return specs, nil
}

// DriverClass is the DeviceClass that drivers install by convention: it has their name, and selects their devices.
func DriverClass(driver string) *resourcev1.DeviceClass {
	return &resourcev1.DeviceClass{
		TypeMeta:   metav1.TypeMeta{APIVersion: resourcev1.SchemeGroupVersion.String(), Kind: "DeviceClass"},
		ObjectMeta: metav1.ObjectMeta{Name: driver},
		Spec: resourcev1.DeviceClassSpec{Selectors: []resourcev1.DeviceSelector{
			{CEL: &resourcev1.CELDeviceSelector{Expression: "device.driver == " + strconv.Quote(driver)}},
		}},
	}
}
