package argorollout

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedtest/sched-test/engine/internal/api/argo"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
)

// canary is one sync of a Rollout with that strategy.
type canary struct {
	*rollout
	*argo.Canary
}

// sync follows rolloutCanary in canary.go. It scales one ReplicaSet, or else goes on by one step.
func (c *canary) sync() {
	latest, stable := c.sizes()
	if c.latest != c.stable && c.scale(c.stable, stable) || c.scale(c.latest, latest) || c.scaleDownOthers() {
		return
	}
	switch step := c.step(); {
	case c.latest == c.stable || c.status().Aborted:
	case step == nil:
		if c.enoughAvailable(c.replicas) {
			c.promote()
		}
	case step.Pause != nil:
		if c.waited(&c.status().Until, step.Pause.Seconds()) {
			c.nextStep()
		}
	case step.SetWeight == nil && step.SetCanaryScale == nil || c.atSizes(latest, stable):
		c.nextStep()
	}
}

// step is nil after the last one.
func (c *canary) step() *argo.Step {
	if i := int(c.status().Step); i < len(c.Steps) && c.latest != c.stable {
		return &c.Steps[i]
	}
	return nil
}

// weight is the canary's share of the traffic that the present step aims for.
func (c *canary) weight() int32 {
	switch {
	case c.status().Aborted && c.latest != c.stable:
		return 0
	case c.step() == nil:
		return c.MaxWeight()
	default:
		return c.weightBefore(int(c.status().Step) + 1)
	}
}

func (c *canary) weightBefore(step int) int32 {
	for _, earlier := range slices.Backward(c.Steps[:min(step, len(c.Steps))]) {
		if earlier.SetWeight != nil {
			return *earlier.SetWeight
		}
	}
	return 0
}

// bounds follows resolveFenceposts in utils/replicaset/replicaset.go.
func (c *canary) bounds() (surge, unavailable int32) {
	quarter := intstr.FromString("25%")
	return controller.SurgeAndUnavailable(cmp.Or(c.MaxSurge, &quarter), cmp.Or(c.MaxUnavailable, &quarter), c.replicas)
}

// enoughAvailable follows ReplicaProgressThresholdMet in utils/replicaset/canary.go.
func (c *canary) enoughAvailable(wanted int32) bool {
	available, threshold := c.available(c.latest), c.ReplicaProgressThreshold
	switch {
	case available == wanted && c.set(c.latest).Replicas == wanted:
		return true
	case threshold == nil || threshold.Value < 0:
		return false
	case threshold.Type == "Percent":
		return int64(available)*100 >= int64(threshold.Value)*int64(wanted)
	default:
		return available >= threshold.Value
	}
}

// atSizes follows AtDesiredReplicaCountsForCanary.
func (c *canary) atSizes(latest, stable int32) bool {
	if c.TrafficRouting == nil && slices.ContainsFunc(c.others(), func(set cluster.WorkloadID) bool { return c.available(set) > 0 }) {
		return false
	}
	return c.enoughAvailable(latest) && (c.DynamicStableScale || c.set(c.stable).Active == stable)
}

// scaleDownOthers follows scaleDownOldReplicaSetsForCanary. It reports whether it scaled any.
func (c *canary) scaleDownOthers() (scaled bool) {
	others := c.others()
	if slices.ContainsFunc(others, func(set cluster.WorkloadID) bool { return c.available(set) > c.set(set).Replicas }) {
		// One has yet to delete the pods that it was last told to, and cleanupUnhealthyReplicas gives up.
		return false
	}
	_, unavailable := c.bounds()
	spare := unavailable - c.replicas
	for _, set := range c.set(c.id).Children {
		spare += c.available(set)
	}
	for i, set := range others {
		healthy := c.available(set)
		size := healthy
		switch {
		case spare <= 0:
		case c.TrafficRouting == nil:
			size = max(healthy-spare, 0)
		case !c.DynamicStableScale && (c.latest == c.stable || c.set(set).Status.Until != 0):
			size = c.sizeWhileDelayed(set, i, healthy)
		default:
			size = 0
		}
		spare -= healthy - size
		scaled = c.scale(set, size) || scaled
	}
	return scaled
}

func (c *canary) describe(described *controller.Rollout) {
	at := "after its last step"
	if int(c.status().Step) < len(c.Steps) {
		at = fmt.Sprintf("at step %d of %d", c.status().Step+1, len(c.Steps))
	} else if len(c.Steps) == 0 {
		at = "with no steps"
	}
	switch surge, unavailable := c.bounds(); {
	case c.TrafficRouting == nil:
		described.Bounds = fmt.Sprintf("its canary, %s, allows %d above and %d below its %d replicas", at, surge, unavailable, c.replicas)
		if unavailable == 0 {
			described.Fix = "let an old pod go first, with strategy.canary.maxUnavailable: 1"
		}
	case c.DynamicStableScale:
		described.Bounds = fmt.Sprintf("its canary, %s, gives up old pods only once the step's new ones are available", at)
		described.Fix = "add smaller setWeight steps"
	default:
		described.Bounds = fmt.Sprintf("its canary, %s, has trafficRouting: all %d old pods stay until as many new ones are available", at, c.replicas)
		described.Fix = "let old pods go step by step, with strategy.canary.dynamicStableScale: true"
	}
}
