package scheduler

import (
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

var nodeResourcesFitPlugin = registration{
	name: "NodeResourcesFit", extends: filtering | scoring | atPlacementScore, needsPreFilter: atFilter,
	configure: configureFit,
}

type fitArgs struct {
	ignoredResources, ignoredGroups []string
	resources                       []configv1.ResourceSpec
	strategy                        fitStrategy
	shape                           shape
}

func configureFit(r *argsReader) factory {
	at, written := r.path, decodeArgs[configv1.NodeResourcesFitArgs](r)
	args := &fitArgs{ignoredResources: written.IgnoredResources, ignoredGroups: written.IgnoredResourceGroups, resources: defaultResources}
	for i, name := range written.IgnoredResources {
		r.checkLabelName(at.Child("ignoredResources").Index(i), name)
	}
	for i, group := range written.IgnoredResourceGroups {
		path := at.Child("ignoredResourceGroups").Index(i)
		r.checkLabelName(path, group)
		if strings.Contains(group, "/") {
			r.failf(path, "a resource group's name cannot contain '/'")
		}
	}
	strategy := written.ScoringStrategy
	if strategy == nil {
		return args
	}
	at = at.Child("scoringStrategy")
	args.resources = r.readResources(at.Child("resources"), strategy.Resources, 100)
	ratio, ratioPath := strategy.RequestedToCapacityRatio, at.Child("requestedToCapacityRatio")
	switch strategy.Type {
	case configv1.LeastAllocated, configv1.MostAllocated:
		if strategy.Type == configv1.MostAllocated {
			args.strategy = mostAllocated
		}
		if ratio != nil && r.has(kubeversion.RatioNeedsItsType) {
			r.failf(ratioPath, "needs the type RequestedToCapacityRatio")
		}
	case configv1.RequestedToCapacityRatio:
		args.strategy = byShape
		args.shape = r.readShape(ratioPath.Child("shape"), ptr.Deref(ratio, configv1.RequestedToCapacityRatioParam{}).Shape)
	default:
		r.failf(at.Child("type"), "%q is not LeastAllocated, MostAllocated or RequestedToCapacityRatio", strategy.Type)
	}
	return args
}

// nodeResourcesFit wants room for the pod's requests, and scores how full they would make the node.
type nodeResourcesFit struct {
	// needs are the requests that a node must have room for.
	needs []request
	// oversized is the result for a request above what the node has in all.
	oversized code
	scored    []request
	strategy  fitStrategy
	shape     shape
	room      roomNeeded
	// evenlyWeighted means that CPU and memory alone are scored, with equal weights.
	evenlyWeighted bool
	// cpu and memory are the scored amounts, and the stand-ins what they exceed the requests by.
	cpu, memory, cpuStandIn, memoryStandIn int64
}

type fitStrategy uint8

const (
	leastAllocated fitStrategy = iota
	mostAllocated
	byShape
)

func (args *fitArgs) newPlugin(f *framework) extensions {
	t, pl := f.template, &nodeResourcesFit{strategy: args.strategy, shape: args.shape, oversized: unschedulable}
	if f.s.has(kubeversion.OversizedIsUnresolvable) {
		pl.oversized = unresolvable
	}
	names := []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}
	for _, other := range t.Requests.Other {
		if !args.ignores(other.Name) {
			names = append(names, other.Name)
		}
	}
	pl.needs = make([]request, 0, 2)
	for _, name := range names {
		if r := requestOf(&t.Requests, name); r.amount > 0 {
			r.shortage, r.delegated = "Insufficient "+string(name), backedByDevices(f, &r)
			pl.needs = append(pl.needs, r)
		}
	}

	assumed := assumedRequests(t)
	pl.scored = scoredRequests(&assumed, args.resources)
	for i := range pl.scored {
		switch r := &pl.scored[i]; r.kind {
		case cpu:
			r.kind = assumedCPU
		case memory:
			r.kind = assumedMemory
		}
	}
	pl.room, pl.evenlyWeighted = roomNeeded{t.Needs(), len(t.Requests.Other) == 0}, areCPUAndMemory(pl.scored) && pl.scored[0].weight == pl.scored[1].weight
	pl.cpu, pl.cpuStandIn = assumed.CPU, max(0, assumed.CPU-t.Requests.CPU)
	pl.memory, pl.memoryStandIn = assumed.Memory, max(0, assumed.Memory-t.Requests.Memory)
	return extensions{filter: pl, score: pl, reads: scoreDevices(f, pl.scored), room: &pl.room, bound: pl, victims: pl.sameRequests}
}

func (pl *nodeResourcesFit) sameRequests(a, b *cluster.Template) bool {
	return !slices.ContainsFunc(pl.needs, func(need request) bool { return a.Requests.Of(need.name) != b.Requests.Of(need.name) })
}

// assumedRequests are those of a pod being scored. Unlike those of a placed pod, they leave out pod-level requests.
func assumedRequests(t *cluster.Template) cluster.Resources {
	if !resourcehelper.IsPodLevelRequestsSet(t.Pod) {
		return cluster.Resources{CPU: t.AssumedCPU, Memory: t.AssumedMemory, Storage: t.Requests.Storage, Other: t.Requests.Other}
	}
	standIns := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("200Mi")}
	return cluster.NewResources(resourcehelper.PodRequests(t.Pod, resourcehelper.PodResourcesOptions{SkipPodLevelResources: true, NonMissingContainerRequests: standIns}))
}

// ignores applies only to extended resources.
func (args *fitArgs) ignores(name corev1.ResourceName) bool {
	group, _, prefixed := strings.Cut(string(name), "/")
	if !prefixed || strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix) {
		return false
	}
	return slices.Contains(args.ignoredResources, string(name)) || slices.Contains(args.ignoredGroups, group)
}

// Filter follows noderesources/fit.go, fitsRequest.
func (pl *nodeResourcesFit) Filter(n *nodeInfo) code {
	result := success
	if n.node.PodCount >= n.node.MaxPods {
		result = n.reject(unschedulable, "Too many pods")
	}
	for i := range pl.needs {
		r := &pl.needs[i]
		switch allocatable, taken := r.on(n); {
		case allocatable == 0 && r.delegated:
		case r.amount > allocatable:
			result = n.reject(pl.oversized, r.shortage)
		case r.amount > allocatable-taken:
			result = n.reject(max(result, unschedulable), r.shortage)
		}
	}
	return result
}

// Score follows least_allocated.go, most_allocated.go and requested_to_capacity_ratio.go in noderesources.
func (pl *nodeResourcesFit) Score(n *nodeInfo) int64 {
	var sum, weights int64
	for i := range pl.scored {
		r := &pl.scored[i]
		allocatable, taken := r.on(n)
		if allocatable == 0 {
			continue
		}
		var score int64
		switch requested := min(taken+r.amount, allocatable); pl.strategy {
		case leastAllocated:
			score = (allocatable - requested) * maxScore / allocatable
		case mostAllocated:
			score = requested * maxScore / allocatable
		case byShape:
			if score = pl.shape.score(requested, allocatable); score == 0 {
				continue
			}
		}
		sum += score * r.weight
		weights += r.weight
	}
	switch {
	case weights == 0:
		return 0
	case pl.strategy == byShape:
		return int64(math.Round(float64(sum) / float64(weights)))
	}
	return sum / weights
}

func (*nodeResourcesFit) readsOnlyLoads() bool { return true }

// highestScore may leave out the roundings of Score, which are all downward.
func (pl *nodeResourcesFit) highestScore(sizes *sizeRange, loads *loadRange) int64 {
	if !pl.evenlyWeighted || pl.strategy == byShape {
		return maxScore
	}
	cpu, memory := sizes.cpu.times(pl.cpu), sizes.memory.times(pl.memory)
	if pl.strategy == mostAllocated {
		return floorOfBound(float64((loads.assumed.high + cpu.high + memory.high) * (maxScore / 2)))
	}
	// Score counts no share above 1. On a node with room, only stand-ins can take one there.
	uncounted := loads.standIns + sizes.cpu.times(pl.cpuStandIn).high + sizes.memory.times(pl.memoryStandIn).high
	if uncounted > 0 {
		uncounted = min(uncounted, max(0, loads.largestShare+cpu.high-1)+max(0, loads.largestShare+memory.high-1))
	}
	together := floorOfBound(float64((2 - loads.assumed.low - cpu.low - memory.low + uncounted) * (maxScore / 2)))
	// Evenly filled nodes differ by less than a rounding, so the second bound rounds as Score does.
	left := func(share float64) int64 { return max(0, floorOfBound(float64((1-share)*maxScore))) }
	return min(together, (left(loads.leastCPU+cpu.low)+left(loads.leastMemory+memory.low))/2)
}
