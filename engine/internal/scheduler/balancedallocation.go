package scheduler

import (
	"math"
	"slices"

	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

var balancedAllocationPlugin = registration{name: "NodeResourcesBalancedAllocation", extends: scoring, configure: configureBalancedAllocation}

type balancedArgs struct{ resources []configv1.ResourceSpec }

func configureBalancedAllocation(r *argsReader) factory {
	at, written := r.path.Child("resources"), decodeArgs[configv1.NodeResourcesBalancedAllocationArgs](r).Resources
	args := &balancedArgs{r.readResources(at, written, 1)}
	for i, resource := range written {
		if slices.ContainsFunc(written[:i], func(o configv1.ResourceSpec) bool { return o.Name == resource.Name }) {
			r.failf(at.Index(i).Child("name"), "%q is listed twice", resource.Name)
		}
	}
	return args
}

// balancedAllocation scores how evenly a node's resources would be used, or the change in that
// (noderesources/balanced_allocation.go, balancedResourceScorer).
type balancedAllocation struct {
	scored        []request
	before, after []float64
	scoresChange  bool
	// requests is nil unless CPU and memory alone are scored.
	requests *cluster.Resources
}

// newPlugin skips a pod that asks for none of the resources.
func (args *balancedArgs) newPlugin(f *framework) extensions {
	scored := scoredRequests(&f.template.Requests, args.resources)
	if !slices.ContainsFunc(scored, func(r request) bool { return r.amount != 0 }) {
		return extensions{}
	}
	shares := make([]float64, 2*len(scored))
	pl := &balancedAllocation{scored: scored, before: shares[:len(scored)], after: shares[len(scored):], scoresChange: f.s.has(kubeversion.BalanceChangeScore)}
	if areCPUAndMemory(scored) {
		pl.requests = &f.template.Requests
	}
	return extensions{score: pl, reads: scoreDevices(f, scored), bound: pl}
}

func (pl *balancedAllocation) Score(n *nodeInfo) int64 {
	count := 0
	for i := range pl.scored {
		r := &pl.scored[i]
		if allocatable, taken := r.on(n); allocatable != 0 {
			pl.before[count] = float64(min(taken, allocatable)) / float64(allocatable)
			pl.after[count] = float64(min(taken+r.amount, allocatable)) / float64(allocatable)
			count++
		}
	}
	if !pl.scoresChange {
		return evenness(pl.after[:count])
	}
	return maxScore/2 + (maxScore/2+evenness(pl.after[:count])-evenness(pl.before[:count]))/2
}

func (*balancedAllocation) readsOnlyLoads() bool { return true }

// highestScore relies on evenness being, for two shares, maxScore less half of it times their difference.
func (pl *balancedAllocation) highestScore(sizes *sizeRange, loads *loadRange) int64 {
	if pl.requests == nil {
		return maxScore
	}
	cpu, memory := sizes.cpu.times(pl.requests.CPU), sizes.memory.times(pl.requests.Memory)
	added, before := interval{cpu.low - memory.high, cpu.high - memory.low}, loads.imbalance
	mostAfter := floorOfBound(maxScore - float64(leastImbalance(before, added)*(maxScore/2)))
	if !pl.scoresChange {
		return mostAfter
	}
	// The gain is greatest at one end of the interval, and rounding twice adds less than 1 to it.
	gain := math.Abs(before.low) - leastImbalance(point(before.low), added)
	if other := math.Abs(before.high) - leastImbalance(point(before.high), added); other > gain {
		gain = other
	}
	// A narrow interval tells how each of the two is rounded.
	leastBefore := -floorOfBound(float64(max(-before.low, before.high)*(maxScore/2))) + maxScore - 1
	return maxScore/2 + (maxScore/2+min(floorOfBound(float64(gain*(maxScore/2))+1), mostAfter-leastBefore))/2
}

// leastImbalance is how near to zero the sum of two imbalances can be.
func leastImbalance(a, b interval) float64 {
	switch low, high := a.low+b.low, a.high+b.high; {
	case low > 0:
		return low
	case high < 0:
		return -high
	}
	return 0
}

// evenness falls from maxScore with the standard deviation of the shares in use.
func evenness(shares []float64) int64 {
	deviation := 0.0
	if len(shares) == 2 {
		deviation = math.Abs((shares[0] - shares[1]) / 2)
	} else if len(shares) > 2 {
		deviation = standardDeviation(shares)
	}
	return int64((1 - deviation) * maxScore)
}

func standardDeviation(values []float64) float64 {
	var sum, squares float64
	for _, value := range values {
		sum += value
	}
	mean := sum / float64(len(values))
	for _, value := range values {
		squares += float64((value - mean) * (value - mean))
	}
	return math.Sqrt(squares / float64(len(values)))
}
