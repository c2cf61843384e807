package dra

import (
	"context"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/dynamic-resource-allocation/structured"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Supply is what a node has for one request of a claim, taken by itself.
type Supply struct {
	// Request is its name, or REQUEST/ALTERNATIVE.
	Request, Class string
	// Matching and Free count devices, and stop at Wanted.
	Wanted, Matching, Free int64
}

// SupplyFor counts a node's devices for a request. Of firstAvailable, it takes the alternative that lacks least.
func (inv *Inventory) SupplyFor(st *cluster.State, request resourcev1.DeviceRequest, node cluster.NodeID) (best Supply) {
	if request.Exactly != nil {
		return inv.supply(st, request.Name, *request.Exactly, node)
	}
	lack := func(s Supply) int64 {
		return (s.Wanted-s.Matching)*resourcev1.AllocationResultsMaxSize + s.Wanted - s.Free
	}
	for i, r := range request.FirstAvailable {
		exact := resourcev1.ExactDeviceRequest{DeviceClassName: r.DeviceClassName, Selectors: r.Selectors, Count: r.Count, Tolerations: r.Tolerations, Capacity: r.Capacity}
		if s := inv.supply(st, request.Name+"/"+r.Name, exact, node); i == 0 || lack(s) < lack(best) {
			best = s
		}
	}
	return best
}

func (inv *Inventory) supply(st *cluster.State, name string, r resourcev1.ExactDeviceRequest, node cluster.NodeID) Supply {
	object, wanted := st.Nodes[node].Object, min(max(r.Count, 1), resourcev1.AllocationResultsMaxSize)
	list := inv.slicesFor(object)
	// One device at a time: to ask for more than there are would try every subset.
	r.AllocationMode, r.Count = resourcev1.DeviceAllocationModeExactCount, 1
	claim := &resourcev1.ResourceClaim{}
	claim.Spec.Devices.Requests = []resourcev1.DeviceRequest{{Name: "one", Exactly: &r}}
	count := func(state structured.AllocatedState) (found int64) {
		for ; found < wanted; found++ {
			allocator, err := structured.NewAllocator(context.Background(), inv.features(), state, inv.classes, list, compiler(inv.version))
			if err != nil {
				break
			}
			results, err := allocator.Allocate(context.Background(), object, []*resourcev1.ResourceClaim{claim})
			if err != nil || len(results) == 0 {
				break
			}
			inv.take(&state, results[0].Devices.Results)
		}
		return found
	}
	return Supply{Request: name, Class: r.DeviceClassName, Wanted: wanted, Matching: count(noneAllocated()), Free: count(inv.allocatedState(st, node, list))}
}
