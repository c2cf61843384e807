package search

import (
	"slices"

	"github.com/zeebo/xxh3"
	resourcev1 "k8s.io/api/resource/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// readDevices covers the ResourceClaims, whose allocations differ between runs, and the slices, which
// new nodes add to. A node that one of them names is like no other. Devices in a node's short form are
// a part of the node, and those of a pod's own claims a part of the pod.
func (k *keyer) readDevices(st *cluster.State) {
	for _, list := range [][]*api.Object{st.Objects(cluster.ResourceClaims), st.Objects(cluster.ResourceSlices)} {
		for _, o := range list {
			s, known := k.objects[o]
			if !known {
				s = deviceDigest(o)
				k.objects[o] = s
			}
			k.addObject(st, s)
		}
	}
}

func deviceDigest(o *api.Object) (s storageDigest) {
	var content []byte
	switch typed := o.Typed.(type) {
	case *resourcev1.ResourceSlice:
		content, _ = typed.Marshal()
		if typed.Spec.NodeName != nil {
			s.mentions = []string{*typed.Spec.NodeName}
		}
	case *resourcev1.ResourceClaim:
		content, _ = typed.Marshal()
		s.mentions = allocationMentions(typed.Status.Allocation)
	}
	s.digest = xxh3.Hash128(content)
	return s
}

func allocationMentions(allocation *resourcev1.AllocationResult) (names []string) {
	if allocation == nil {
		return nil
	}
	for _, result := range allocation.Devices.Results {
		names = append(names, result.Pool)
	}
	if allocation.NodeSelector != nil {
		for _, term := range allocation.NodeSelector.NodeSelectorTerms {
			for _, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
				names = append(names, r.Values...)
			}
		}
	}
	return names
}

// readDeviceObject notes the names that can matter to the allocator without being written as a node's.
// It tries pools in the order of their names, and the pool of a short form is named after its node.
func (s *symmetry) readDeviceObject(o *api.Object) {
	switch typed := o.Typed.(type) {
	case *resourcev1.ResourceSlice:
		s.nodes.all = s.nodes.all || typed.Spec.NodeName == nil
		s.nodes.exact[typed.Spec.Pool.Name] = true
	case *resourcev1.DeviceTaintRule:
		if selector := typed.Spec.DeviceSelector; selector != nil && selector.Pool != nil {
			s.nodes.exact[*selector.Pool] = true
		}
	}
}
