package dra

import (
	"iter"
	"slices"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/dynamic-resource-allocation/structured"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

type deviceResult = resourcev1.DeviceRequestAllocationResult

// catalogUse has the devices that the claims in the catalog hold.
type catalogUse struct {
	objectVersion int64
	claims        []*api.Object
	byPool        map[poolID][]deviceResult
	// generation grows whenever the claims differ.
	generation int64
}

// ClaimsGeneration changes whenever a claim in the catalog does.
func (inv *Inventory) ClaimsGeneration(st *cluster.State) int64 {
	use := &inv.inUse
	if use.objectVersion == st.ObjectVersion {
		return use.generation
	}
	use.objectVersion = st.ObjectVersion
	if claims := st.Objects(cluster.ResourceClaims); !slices.Equal(claims, use.claims) {
		use.claims, use.byPool = slices.Clone(claims), map[poolID][]deviceResult{}
		use.generation++
		for _, claim := range all[*resourcev1.ResourceClaim](st, cluster.ResourceClaims) {
			for _, result := range resultsOf(claim) {
				pool := poolID{result.Driver, result.Pool}
				use.byPool[pool] = append(use.byPool[pool], result)
			}
		}
	}
	return use.generation
}

func resultsOf(claim *resourcev1.ResourceClaim) []deviceResult {
	if claim.Status.Allocation == nil {
		return nil
	}
	return claim.Status.Allocation.Devices.Results
}

// DevicesOf lists all that a placed pod holds.
func DevicesOf(st *cluster.State, pod *cluster.Pod) (results []resourcev1.DeviceRequestAllocationResult) {
	if pod.Devices != nil {
		results = slices.Clone(pod.Devices.Results)
	}
	var names []string
	for _, entry := range pod.Template.Pod.Spec.ResourceClaims {
		names = append(names, claimName(pod, entry))
	}
	if shown := shownPod(pod); shown != nil && shown.Status.ExtendedResourceClaimStatus != nil {
		names = append(names, shown.Status.ExtendedResourceClaimStatus.ResourceClaimName)
	}
	for _, name := range names {
		if claim, ok := simulated[*resourcev1.ResourceClaim](st.Object(cluster.KeyOf(cluster.ResourceClaims, pod.Template.Namespace, name))); ok {
			results = append(results, resultsOf(claim)...)
		}
	}
	return results
}

// allocatedState has at least the devices in use among a node's slices (allocateddevices.go, foreachAllocatedDevice).
func (inv *Inventory) allocatedState(st *cluster.State, node cluster.NodeID, list []*resourcev1.ResourceSlice) structured.AllocatedState {
	state := noneAllocated()
	inv.ClaimsGeneration(st)
	seen := map[poolID]bool{}
	for _, slice := range list {
		if pool := poolOf(slice); !seen[pool] {
			seen[pool] = true
			inv.take(&state, inv.inUse.byPool[pool])
		}
	}
	for _, pod := range inv.rivals(st, node) {
		if pod.Devices != nil {
			inv.take(&state, pod.Devices.Results)
		}
	}
	return state
}

func noneAllocated() structured.AllocatedState {
	return structured.AllocatedState{
		AllocatedDevices: sets.New[structured.DeviceID](), AllocatedSharedDeviceIDs: sets.New[structured.SharedDeviceID](),
		AggregatedCapacity: structured.NewConsumedCapacityCollection(),
	}
}

func (inv *Inventory) take(state *structured.AllocatedState, results []deviceResult) {
	for i := range results {
		r := &results[i]
		switch id := structured.MakeDeviceID(r.Driver, r.Pool, r.Device); {
		case ptr.Deref(r.AdminAccess, false):
		case r.ShareID == nil || !inv.version.Has(kubeversion.DRAConsumableCapacity):
			state.AllocatedDevices.Insert(id)
		default:
			state.AllocatedSharedDeviceIDs.Insert(structured.MakeSharedDeviceID(id, r.ShareID))
			if r.ConsumedCapacity != nil {
				state.AggregatedCapacity.Insert(structured.NewDeviceConsumedCapacity(id, r.ConsumedCapacity))
			}
		}
	}
}

// rivals are the pods that may hold a device that the node can reach.
func (inv *Inventory) rivals(st *cluster.State, node cluster.NodeID) iter.Seq2[cluster.PodID, *cluster.Pod] {
	if inv.HasSharedDevices() {
		return st.AllPods()
	}
	return st.PodsOn(node)
}
