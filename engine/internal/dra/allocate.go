package dra

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/dynamic-resource-allocation/cel"
	"k8s.io/dynamic-resource-allocation/structured"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
	"github.com/schedtest/sched-test/engine/internal/limits"
)

// The reasons for which a node cannot serve a pod's claims.
const (
	ReasonUnavailable  = "resourceclaim not available on the node"
	ReasonNoDevices    = "cannot allocate all claims"
	reasonNoSuchDevice = "cannot fit resource"
)

// ErrTooHard means that the allocator gave up. The real one has a timeout, so its answer would depend on the machine.
var ErrTooHard = fmt.Errorf("allocating its devices takes more than the limit of %d attempts; ask for fewer devices in one pod, or with fewer constraints", limits.AllocationAttempts)

// Allocation is what a pod's claims would get on one node.
type Allocation struct {
	// Reason is empty if all get their devices.
	Reason string
	// Err ends the cycle, as a selector that fails does.
	Err error
	// Granted has every claim with its devices. It is empty if none needed allocating.
	Granted []Grant
}

// Grant is a claim and its devices.
type Grant struct {
	Claim
	Result *resourcev1.AllocationResult
}

// compilers are made on first use, which keeps CEL out of a cold start. All goroutines share them.
var compilers = map[bool]func() *cel.Cache{false: newCompiler(false), true: newCompiler(true)}

func newCompiler(consumableCapacity bool) func() *cel.Cache {
	return sync.OnceValue(func() *cel.Cache {
		return cel.NewCache(1000, cel.Features{EnableConsumableCapacity: consumableCapacity})
	})
}

func compiler(version kubeversion.Version) *cel.Cache {
	return compilers[version.Has(kubeversion.DRAConsumableCapacity)]()
}

// Compile compiles a device selector.
func Compile(version kubeversion.Version, expression string) cel.CompilationResult {
	return compiler(version).GetOrCompile(expression)
}

// Vet compiles a device selector as the API server does, which also estimates its cost.
func Vet(expression string) cel.CompilationResult {
	return cel.GetCompiler(cel.Features{EnableConsumableCapacity: true}).CompileCELExpression(expression, cel.Options{})
}

// features follows dynamicresources.go, AllocatorFeatures.
func (inv *Inventory) features() structured.Features {
	has := inv.version.Has
	return structured.Features{
		AdminAccess:             true,
		PrioritizedList:         true,
		PartitionableDevices:    has(kubeversion.DRAPartitionableDevices),
		DeviceTaints:            has(kubeversion.DRADeviceTaints),
		DeviceBindingAndStatus:  has(kubeversion.DRADeviceBindingConditions),
		ConsumableCapacity:      has(kubeversion.DRAConsumableCapacity),
		FractionalCapacityRange: has(kubeversion.DRAFractionalCapacityRange),
	}
}

// Allocate finds devices on a node for a pod's claims and extended resources (dynamicresources.go, Filter).
func (inv *Inventory) Allocate(st *cluster.State, pod *cluster.Pod, claims []Claim, node cluster.NodeID) Allocation {
	spec := st.Nodes[node].NodeSpec
	if inv.BacksAny(pod.Template) {
		extended, ok := inv.extendedClaim(pod, spec)
		switch {
		case !ok:
			return Allocation{Reason: reasonNoSuchDevice}
		case len(claims)+len(extended.Spec.Devices.Requests) > 0:
			claims = append(slices.Clip(claims), extended)
		}
	}
	a := inv.allocate(st, claims, node)
	if a.Reason == "" && a.Err == nil && slices.ContainsFunc(claims, func(c Claim) bool { return !c.AvailableOn(spec.Object) }) {
		return Allocation{Reason: ReasonUnavailable}
	}
	return a
}

func (inv *Inventory) allocate(st *cluster.State, claims []Claim, node cluster.NodeID) (a Allocation) {
	var wanted []*resourcev1.ResourceClaim
	for _, c := range claims {
		if c.Status.Allocation == nil {
			wanted = append(wanted, c.ResourceClaim)
		}
	}
	if len(wanted) == 0 {
		return a
	}
	object, ctx := st.Nodes[node].Object, &attemptLimit{Context: context.Background()}
	list := inv.slicesFor(object)
	allocator, err := structured.NewAllocator(ctx, inv.features(), inv.allocatedState(st, node, list), inv.classes, list, compiler(inv.version))
	if err != nil {
		return Allocation{Err: err}
	}
	results, err := allocator.Allocate(ctx, object, wanted)
	switch {
	case ctx.attempts > limits.AllocationAttempts:
		return Allocation{Err: ErrTooHard}
	case errors.Is(err, structured.ErrFailedAllocationOnNode):
		return Allocation{Reason: err.Error()}
	case err != nil:
		return Allocation{Err: err}
	case len(results) != len(wanted):
		return Allocation{Reason: ReasonNoDevices}
	}
	for _, c := range claims {
		result := c.Status.Allocation
		if result == nil {
			result, results = repeatable(&results[0]), results[1:]
		}
		a.Granted = append(a.Granted, Grant{c, result})
	}
	return a
}

// attemptLimit ends after some calls of Err, which the allocator makes once for each device that it
// tries. Unlike a timeout, that is the same on every machine.
type attemptLimit struct {
	context.Context
	attempts int
}

func (l *attemptLimit) Err() error {
	if l.attempts++; l.attempts > limits.AllocationAttempts {
		return context.DeadlineExceeded
	}
	return nil
}

// repeatable drops the drivers' configuration, and the random IDs of shares: only having one matters.
func repeatable(result *resourcev1.AllocationResult) *resourcev1.AllocationResult {
	result.Devices.Config = nil
	for i := range result.Devices.Results {
		if r := &result.Devices.Results[i]; r.ShareID != nil {
			r.ShareID = new(types.UID("shared"))
		}
	}
	return result
}

// Preference is higher the earlier the alternatives of firstAvailable that were granted (dynamicresources.go, computeScore).
func (a *Allocation) Preference() (score int64) {
	for _, grant := range a.Granted {
		for _, request := range grant.Spec.Devices.Requests {
			for i, alternative := range request.FirstAvailable {
				if slices.ContainsFunc(grant.Result.Devices.Results, func(r resourcev1.DeviceRequestAllocationResult) bool {
					return r.Request == request.Name+"/"+alternative.Name
				}) {
					score += int64(resourcev1.FirstAvailableDeviceRequestMaxSize - i)
				}
			}
		}
	}
	return score
}

// Reserve gives a pod that goes to a node what was granted there (dynamicresources.go, bindClaim).
func (a *Allocation) Reserve(st *cluster.State, pod cluster.PodID, node cluster.NodeID) {
	var own []resourcev1.DeviceRequestAllocationResult
	for _, grant := range a.Granted {
		switch {
		case grant.Object == nil:
			own = append(own, grant.Result.Devices.Results...)
		case grant.Status.Allocation == nil:
			SetStatus(st, grant.Object, resourcev1.ResourceClaimStatus{Allocation: grant.Result})
		}
	}
	if len(own) > 0 {
		st.Pods[pod].Devices = cluster.NewPodDevices(own, st.Nodes[node].Name)
	}
}
