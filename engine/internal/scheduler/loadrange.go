package scheduler

import (
	"math"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

type interval struct{ low, high float64 }

func point(x float64) interval { return interval{x, x} }

func (a interval) join(b interval) interval {
	if b.low < a.low {
		a.low = b.low
	}
	if b.high > a.high {
		a.high = b.high
	}
	return a
}

// times is for a factor that is not negative.
func (a interval) times(factor int64) interval {
	return interval{float64(a.low * float64(factor)), float64(a.high * float64(factor))}
}

// floorOfBound rounds an upper bound down, once it has allowed for the errors of floating point.
func floorOfBound(x float64) int64 { return int64(math.Floor(x + 1e-6)) }

// sizeRange has the share of a node that one unit of CPU, and one of memory, can be.
type sizeRange struct{ cpu, memory interval }

// sizeOf is false for a node that lacks one of the two.
func sizeOf(n *cluster.Node) (sizeRange, bool) {
	if n.Allocatable.CPU <= 0 || n.Allocatable.Memory <= 0 {
		return sizeRange{}, false
	}
	return sizeRange{point(1 / float64(n.Allocatable.CPU)), point(1 / float64(n.Allocatable.Memory))}, true
}

// loadRange sums up how full some nodes are. Shares are of a node's allocatable CPU and memory.
type loadRange struct {
	nodes int32
	// first is the first of them by name. alike means that all have its size and load.
	first cluster.NodeID
	alike bool

	leastFree, mostFree cluster.Room
	// assumed is the sum of the two shares as NodeResourcesFit scores them, and largestShare the larger one.
	assumed      interval
	largestShare float64
	// leastCPU and leastMemory are the lowest of each of those shares.
	leastCPU, leastMemory float64
	// standIns is the most by which that sum exceeds the requested shares, each taken to be at most 1.
	standIns float64
	// imbalance is the requested share of CPU less that of memory.
	imbalance interval
}

func loadOf(id cluster.NodeID, n *cluster.Node) loadRange {
	r := loadRange{nodes: 1, first: id, alike: true, leastFree: n.Free(), mostFree: n.Free()}
	share := func(amount, of int64) float64 { return float64(amount) / float64(max(of, 1)) }
	has := &n.Allocatable
	cpu, memory := share(min(n.Requested.CPU, has.CPU), has.CPU), share(min(n.Requested.Memory, has.Memory), has.Memory)
	assumedCPU, assumedMemory := share(n.AssumedCPU, has.CPU), share(n.AssumedMemory, has.Memory)
	r.assumed, r.largestShare, r.imbalance = point(assumedCPU+assumedMemory), max(assumedCPU, assumedMemory), point(cpu-memory)
	r.leastCPU, r.leastMemory = assumedCPU, assumedMemory
	r.standIns = max(0, assumedCPU-cpu) + max(0, assumedMemory-memory)
	return r
}

// join makes r the range of two others, which have nodes. It leaves first and alike to the caller.
func (r *loadRange) join(a, b *loadRange) {
	r.leastFree, r.mostFree = a.leastFree.Min(b.leastFree), a.mostFree.Max(b.mostFree)
	r.nodes, r.assumed, r.imbalance = a.nodes+b.nodes, a.assumed.join(b.assumed), a.imbalance.join(b.imbalance)
	r.leastCPU, r.leastMemory = min(a.leastCPU, b.leastCPU), min(a.leastMemory, b.leastMemory)
	r.largestShare, r.standIns = max(a.largestShare, b.largestShare), max(a.standIns, b.standIns)
}

// sameLoad reports whether two nodes have the same size, and the same sums over their pods.
func sameLoad(a, b *cluster.Node) bool {
	return a.PodCount == b.PodCount && a.AssumedCPU == b.AssumedCPU && a.AssumedMemory == b.AssumedMemory && sameResources(&a.Requested, &b.Requested) &&
		(a.NodeSpec == b.NodeSpec || a.MaxPods == b.MaxPods && sameResources(&a.Allocatable, &b.Allocatable))
}

func sameResources(a, b *cluster.Resources) bool {
	return a.CPU == b.CPU && a.Memory == b.Memory && a.Storage == b.Storage && slices.Equal(a.Other, b.Other)
}
