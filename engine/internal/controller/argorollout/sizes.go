package argorollout

import (
	"math"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api/argo"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// sizes is what the latest and the stable ReplicaSet should be scaled to next. This file follows
// utils/replicaset/canary.go.
func (c *canary) sizes() (latest, stable int32) {
	if c.TrafficRouting != nil {
		return c.routedSizes()
	}
	return c.basicSizes()
}

// basicSizes follows CalculateReplicaCountsForBasicCanary. The number of pods sets the traffic, so
// both sets move towards their shares within maxSurge and maxUnavailable.
func (c *canary) basicSizes() (latest, stable int32) {
	surge, unavailable := c.bounds()
	most, least := c.replicas+surge, c.replicas-unavailable
	room := max(most-c.total(), 0)
	latest = c.set(c.latest).Replicas
	if c.latest == c.stable {
		return min(latest+room, c.replicas), 0
	}
	stable = c.set(c.stable).Replicas
	wantLatest, wantStable := split(c.replicas, c.weight(), surge > 0)
	grow := func(size *int32, wanted int32) {
		by := max(min(wanted-*size, room), 0)
		*size, room = *size+by, room-by
	}
	grow(&stable, wantStable)
	grow(&latest, wantLatest)
	if len(c.others()) > 0 {
		return latest, stable
	}
	if wantLatest < c.set(c.latest).Replicas {
		return c.shrink(c.latest, c.stable, latest, stable, wantLatest, most, least)
	}
	stable, latest = c.shrink(c.stable, c.latest, stable, latest, wantStable, most, least)
	return latest, stable
}

// shrink takes one set towards a smaller size, as far as the other's available pods allow. It then
// follows adjustReplicaWithinLimits, which matters when the Rollout has been scaled down.
func (c *canary) shrink(set, other cluster.WorkloadID, size, otherSize, wanted, most, least int32) (int32, int32) {
	had, otherAvailable := c.set(set).Replicas, c.available(other)
	spare := had + min(c.set(other).Replicas, otherAvailable) - least
	if spare <= 0 {
		return size, otherSize
	}
	if had > wanted {
		size = max(wanted, had-spare)
	}
	otherSize -= max(size+otherSize-most, 0)
	lacking := least - min(c.available(set), size) - min(otherAvailable, otherSize)
	otherSize += max(min(otherAvailable-otherSize, lacking), 0)
	return size - max(size+otherSize-most, 0), max(otherSize, 0)
}

// split follows approximateWeightedCanaryStableReplicaCounts. It picks the whole numbers of pods
// that come nearest to a percentage, with one pod more in all if it may surge.
func split(replicas, percent int32, surges bool) (canary, stable int32) {
	if replicas == 0 {
		return 0, 0
	}
	down, up := replicas*percent/100, (replicas*percent+99)/100
	// Neither side is left without a pod unless the weight says so, or there can be only one.
	mayBeEmpty := percent == 0 || percent == 100 || replicas == 1 && !surges
	canary, stable = 0, replicas
	best := math.Inf(1)
	consider := func(allowed bool, pods, total int32) {
		if miss := math.Abs(float64(pods*100)/float64(total) - float64(percent)); allowed && miss < best {
			best, canary, stable = miss, pods, total-pods
		}
	}
	mayRoundDown := func(total int32) bool {
		_, fraction := math.Modf(float64(float64(total) * (float64(percent) / 100)))
		return fraction != 0.5 && (down > 0 || mayBeEmpty)
	}
	consider(up < replicas || mayBeEmpty, up, replicas)
	consider(mayRoundDown(replicas), down, replicas)
	consider(surges, up, replicas+1)
	consider(surges && mayRoundDown(replicas+1), down, replicas+1)
	return canary, stable
}

// routedSizes follows CalculateReplicaCountsForTrafficRoutedCanary. A router sets the traffic, and
// maxSurge does not apply.
func (c *canary) routedSizes() (latest, stable int32) {
	weight := c.weight()
	scale := c.canaryScale()
	if scale.Replicas != nil {
		weight, latest = 0, *scale.Replicas
	} else {
		weight = ptr.Deref(scale.Weight, weight)
		latest = c.atLeastMinPods(c.podsFor(weight))
	}
	if !c.DynamicStableScale {
		return latest, c.replicas
	}
	// The router moves traffic only once the canary can take it: see reconcileTrafficRouting.
	latest = c.atLeastMinPods(latest)
	routed := c.weightBefore(int(c.status().Step))
	if c.available(c.latest) == 0 || len(c.Steps) == 0 {
		routed = 0
	} else if c.enoughAvailable(latest) {
		routed = c.weight()
	}
	return latest, c.atLeastMinPods(c.podsFor(c.MaxWeight() - min(weight, routed)))
}

// canaryScale is the last setCanaryScale so far, if that still applies.
func (c *canary) canaryScale() argo.CanaryScale {
	if c.step() == nil || c.status().Aborted {
		return argo.CanaryScale{}
	}
	for _, step := range slices.Backward(c.Steps[:c.status().Step+1]) {
		if scale := step.SetCanaryScale; scale != nil && scale.MatchTrafficWeight {
			break
		} else if scale != nil {
			return *scale
		}
	}
	return argo.CanaryScale{}
}

func (c *canary) podsFor(weight int32) int32 {
	all := int64(c.MaxWeight())
	return int32(min((int64(weight)*int64(c.replicas)+all-1)/all, math.MaxInt32))
}

func (c *canary) atLeastMinPods(size int32) int32 {
	if size == 0 {
		return 0
	}
	return max(size, min(c.MinPodsPerReplicaSet, c.replicas))
}
