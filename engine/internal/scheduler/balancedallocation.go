package scheduler

import (
	"math"
	"slices"

	configv1 "k8s.io/kube-scheduler/config/v1"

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
}

// newPlugin skips a pod that asks for none of the resources.
func (args *balancedArgs) newPlugin(f *framework) extensions {
	scored := scoredRequests(&f.template.Requests, args.resources)
	if !slices.ContainsFunc(scored, func(r request) bool { return r.amount != 0 }) {
		return extensions{}
	}
	pl := &balancedAllocation{scored, make([]float64, len(scored)), make([]float64, len(scored)), f.s.has(kubeversion.BalanceChangeScore)}
	return extensions{score: pl, reads: scoreDevices(f, scored)}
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
