package deployment

import (
	"cmp"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// rescale follows a change of replicas, as scale in sync.go does.
// In mid-rollout every ReplicaSet takes its share of it.
func (d *deployment) rescale() {
	active, children := d.active(), d.set(d.id).Children
	switch {
	case len(active) == 1:
		d.resize(active[0], d.replicas)
	case len(active) == 0 && d.latest != cluster.NoWorkload:
		d.resize(d.latest, d.replicas)
	case len(active) == 0 && len(children) > 0:
		d.resize(children[len(children)-1], d.replicas)
	case d.saturated():
		for _, set := range d.old() {
			d.resize(set, 0)
		}
	case len(active) > 1 && d.spec.Strategy.Type != appsv1.RecreateDeploymentStrategyType:
		d.scaleProportionally(active)
	}
}

func (d *deployment) saturated() bool {
	if d.latest == cluster.NoWorkload {
		return false
	}
	latest := d.set(d.latest)
	return latest.Replicas == d.replicas && latest.Status.Desired == d.replicas && d.availableIn(d.latest) == d.replicas
}

func (d *deployment) scaleProportionally(active []cluster.WorkloadID) {
	allowed := int32(0)
	if d.replicas > 0 {
		allowed = d.replicas + d.surge
	}
	change := allowed - d.total()
	if change > 0 {
		slices.Reverse(active)
	}
	slices.SortStableFunc(active, func(a, b cluster.WorkloadID) int { return cmp.Compare(d.set(b).Replicas, d.set(a).Replicas) })
	sizes, left := make([]int32, len(active)), change
	for i, set := range active {
		s := d.set(set)
		part := int32(math.Round(float64(s.Replicas)*float64(allowed)/float64(max(s.Status.Max, 1)))) - s.Replicas
		switch {
		case left == 0:
			part = 0
		case change > 0:
			part = min(part, left)
		default:
			part = max(part, left)
		}
		sizes[i], left = s.Replicas+part, left-part
	}
	sizes[0] = max(sizes[0]+left, 0)
	for i, set := range active {
		d.resize(set, sizes[i])
	}
}
