package argo

import (
	"fmt"

	"github.com/schedtest/sched-test/engine/internal/api"
)

// Feature is a part of a Rollout that the simulation does not follow.
type Feature struct{ Message, Field string }

// unreadFields are those of a spec that bear on no pod, or that are read as a Deployment's.
const unreadFields = "replicas selector template revisionHistoryLimit paused restartAt analysis"

// Unsimulated lists what is not followed of a Rollout, and nothing for any other object. An unknown
// field is no error, since a later Argo Rollouts may define it.
func Unsimulated(o *api.Object) (found []Feature) {
	if o.GroupKind() != Kind {
		return nil
	}
	for _, field := range api.UnknownFields[Spec](o, unreadFields) {
		found = append(found, Feature{field.String(), field.Path})
	}
	r, errs := Parse(o)
	switch {
	case r == nil && len(errs) == 0:
		found = append(found, Feature{"it has neither strategy.canary nor strategy.blueGreen, so Argo Rollouts would make no pods; it is simulated as a Deployment", "spec.strategy"})
	case r != nil && r.Spec.Strategy.Canary != nil:
		for i, step := range r.Spec.Strategy.Canary.Steps {
			if step.Experiment != nil {
				found = append(found, Feature{fmt.Sprintf("the experiment of its step %d, which makes pods, is not simulated", i+1), fmt.Sprintf("spec.strategy.canary.steps[%d]", i)})
			}
		}
	}
	return found
}
