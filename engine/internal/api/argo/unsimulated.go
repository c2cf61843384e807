package argo

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// Feature is a part of a Rollout that the simulation does not follow.
type Feature struct{ Message, Field string }

const commonFields = "antiAffinity scaleDownDelaySeconds scaleDownDelayRevisionLimit abortScaleDownDelaySeconds "

// fieldsOf has the fields that Argo Rollouts defines, for each mapping that bears on pods.
var fieldsOf = map[string]string{
	"spec": "replicas selector template workloadRef minReadySeconds rollbackWindow strategy revisionHistoryLimit paused " +
		"progressDeadlineSeconds progressDeadlineAbort restartAt analysis",
	"workloadRef":    "apiVersion kind name scaleDown",
	"rollbackWindow": "revisions",
	"strategy":       "blueGreen canary",
	"blueGreen": commonFields + "activeService previewService previewReplicaCount autoPromotionEnabled autoPromotionSeconds " +
		"maxUnavailable prePromotionAnalysis postPromotionAnalysis previewMetadata activeMetadata",
	"canary": commonFields + "canaryService stableService steps trafficRouting maxUnavailable maxSurge analysis " +
		"canaryMetadata stableMetadata dynamicStableScale pingPong minPodsPerReplicaSet replicaProgressThreshold",
	"steps":                    "setWeight pause experiment analysis setCanaryScale setHeaderRoute setMirrorRoute plugin",
	"pause":                    "duration",
	"setCanaryScale":           "weight replicas matchTrafficWeight",
	"replicaProgressThreshold": "type value",
	"canaryMetadata":           "labels annotations",
	"stableMetadata":           "labels annotations",
	"previewMetadata":          "labels annotations",
	"activeMetadata":           "labels annotations",
}

// Unsimulated lists what is not followed of a Rollout, and nothing for any other object. An unknown
// field is no error, since a later Argo Rollouts may define it.
func Unsimulated(o *api.Object) (found []Feature) {
	var written struct{ Spec json.RawMessage }
	if o.GroupKind() != Kind || json.Unmarshal(o.Raw, &written) != nil {
		return nil
	}
	found = unknownFields(written.Spec, "spec", "spec")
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

// unknownFields looks into the value at a path, whose last field is name.
func unknownFields(value json.RawMessage, path, name string) (found []Feature) {
	known := strings.Fields(fieldsOf[name])
	var items []json.RawMessage
	var fields map[string]json.RawMessage
	switch {
	case len(known) == 0:
	case json.Unmarshal(value, &items) == nil:
		for i, item := range items {
			found = append(found, unknownFields(item, fmt.Sprintf("%s[%d]", path, i), name)...)
		}
	case json.Unmarshal(value, &fields) == nil:
		for _, field := range slices.Sorted(maps.Keys(fields)) {
			if at := path + "." + field; slices.Contains(known, field) {
				found = append(found, unknownFields(fields[field], at, field)...)
			} else {
				found = append(found, Feature{"the unknown field " + at + " is not simulated" + diag.Suggest(field, known), at})
			}
		}
	}
	return found
}
