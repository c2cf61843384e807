package deployment

import "github.com/schedtest/sched-test/engine/internal/cluster"

// recreate follows rolloutRecreate in recreate.go. It starts the new pods once the last old one is gone, terminating or not.
func (d *deployment) recreate() {
	for _, set := range d.old() {
		d.resize(set, 0)
	}
	for _, p := range d.State.PodsUnder(d.id) {
		if p.Owner != d.latest {
			return
		}
	}
	d.ensureLatest()
	d.resize(d.latest, d.replicas)
}

// roll follows rolloutRolling in rolling.go. It scales the new ReplicaSet up if it may, and
// otherwise scales the old ones down as far as it may.
func (d *deployment) roll() {
	d.ensureLatest()
	size := d.set(d.latest).Replicas
	if grown := min(size+max(d.replicas+d.surge-d.total(), 0), d.replicas); grown != size {
		d.resize(d.latest, grown)
		return
	}
	least := d.replicas - d.unavailable
	spare := d.total() - least - (size - d.availableIn(d.latest))
	if spare <= 0 {
		return
	}
	old, available := d.old(), d.availableIn(d.latest)
	shrink := func(set cluster.WorkloadID, by int32) int32 {
		if by > 0 {
			d.resize(set, d.set(set).Replicas-by)
		}
		return max(by, 0)
	}
	for _, set := range old {
		healthy := d.availableIn(set)
		if spare > 0 && healthy > d.set(set).Replicas {
			// It has yet to delete the pods that it was last told to, and cleanupUnhealthyReplicas gives up.
			return
		}
		available += healthy
		spare -= shrink(set, min(spare, d.set(set).Replicas-healthy))
	}
	spare = available - least
	for _, set := range old {
		spare -= shrink(set, min(spare, d.set(set).Replicas))
	}
}
