package scheduler

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// What NodeResourcesFit and NodeResourcesBalancedAllocation share (noderesources/resource_allocation.go, resourceAllocationScorer).

var defaultResources = []configv1.ResourceSpec{{Name: "cpu", Weight: 1}, {Name: "memory", Weight: 1}}

// request is a pod's amount of one resource.
type request struct {
	kind           resourceKind
	amount, weight int64
	name           corev1.ResourceName
	shortage       string
	// delegated means that a node need not advertise the resource.
	delegated bool
	// devices, if set, counts those that stand for the resource on a node that does not advertise it.
	devices func(cluster.NodeID) (allocatable, taken int64)
}

type resourceKind uint8

// The assumed kinds are CPU and memory with stand-ins for the requests that containers leave out.
const (
	cpu resourceKind = iota
	memory
	assumedCPU
	assumedMemory
	otherResource
)

func requestOf(requests *cluster.Resources, name corev1.ResourceName) request {
	r := request{kind: otherResource, name: name, amount: requests.Of(name)}
	switch name {
	case corev1.ResourceCPU:
		r.kind = cpu
	case corev1.ResourceMemory:
		r.kind = memory
	}
	return r
}

// on gives what a node has of the resource, and what its pods have taken.
func (r *request) on(info *nodeInfo) (allocatable, taken int64) {
	n := info.node
	switch r.kind {
	case cpu:
		return n.Allocatable.CPU, n.Requested.CPU
	case memory:
		return n.Allocatable.Memory, n.Requested.Memory
	case assumedCPU:
		return n.Allocatable.CPU, n.AssumedCPU
	case assumedMemory:
		return n.Allocatable.Memory, n.AssumedMemory
	}
	if allocatable = n.Allocatable.Of(r.name); allocatable == 0 && r.devices != nil {
		return r.devices(info.id)
	}
	return allocatable, n.Requested.Of(r.name)
}

// backedByDevices reports whether DynamicResources may find a resource on a node that does not advertise it
// (noderesources/fit.go, shouldDelegateResourceToDRA).
func backedByDevices(f *framework, r *request) bool {
	return r.kind == otherResource && r.name != corev1.ResourceEphemeralStorage && devicesOf(f.s).Backs(r.name)
}

// scoreDevices has the requests that devices back count those, and says what a Score of them reads.
func scoreDevices(f *framework, scored []request) dependency {
	reads := onlyTheNode
	for i := range scored {
		if r := &scored[i]; backedByDevices(f, r) {
			devices := devicesOf(f.s)
			r.devices = func(node cluster.NodeID) (allocatable, taken int64) { return devices.Totals(f.s.st, node, r.name) }
			reads = anything
		}
	}
	return reads
}

// scoredRequests leaves out the extended resources that the pod does not ask for.
func scoredRequests(requests *cluster.Resources, resources []configv1.ResourceSpec) []request {
	scored := make([]request, 0, len(resources))
	for _, spec := range resources {
		r := requestOf(requests, corev1.ResourceName(spec.Name))
		if r.weight = spec.Weight; r.amount != 0 || r.kind != otherResource || r.name == corev1.ResourceEphemeralStorage {
			scored = append(scored, r)
		}
	}
	return scored
}

func areCPUAndMemory(scored []request) bool {
	return len(scored) == 2 && min(scored[0].name, scored[1].name) == corev1.ResourceCPU && max(scored[0].name, scored[1].name) == corev1.ResourceMemory
}

func (r *configReader) readResources(at *field.Path, resources []configv1.ResourceSpec, heaviest int64) []configv1.ResourceSpec {
	if len(resources) == 0 {
		return defaultResources
	}
	for i := range resources {
		resources[i].Weight = cmp.Or(resources[i].Weight, 1)
		r.checkRange(at.Index(i).Child("weight"), resources[i].Weight, 1, heaviest)
		// kube-scheduler starts with such a name, and then scores nothing by it.
		if meant := diag.Misspelt(resources[i].Name, []string{"cpu", "memory", "ephemeral-storage"}); meant != "" {
			r.failf(at.Index(i).Child("name"), "no node can have the resource %q; did you mean %q?", resources[i].Name, meant)
		}
	}
	return resources
}
