package argorollout

import "k8s.io/utils/ptr"

// The values of Status.Step in a blue-green rollout.
const (
	previewing = iota
	awaitingPromotion
	promoting
)

// syncBlueGreen follows rolloutBlueGreen in bluegreen.go.
func (r *rollout) syncBlueGreen() {
	strategy, status := r.spec.Strategy.BlueGreen, r.status()
	size := r.replicas
	if r.latest != r.stable && status.Aborted {
		size = 0
	} else if r.latest != r.stable && (status.Step < promoting || r.paused) {
		size = ptr.Deref(strategy.PreviewReplicaCount, size)
	}
	r.scale(r.stable, r.replicas)
	r.scale(r.latest, size)
	for i, set := range r.others() {
		r.scale(set, r.sizeWhileDelayed(set, i, r.replicas))
	}
	if r.latest == r.stable || r.paused || status.Aborted || r.available(r.latest) != size {
		return
	}
	switch status.Step {
	case previewing:
		r.nextStep()
	case awaitingPromotion:
		if !ptr.Deref(strategy.AutoPromotionEnabled, true) || r.waited(&status.Until, int64(strategy.AutoPromotionSeconds)) {
			r.nextStep()
		}
	default:
		r.promote()
	}
}
