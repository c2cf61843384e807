package reference

import (
	"bytes"
	"encoding/json"
	"iter"
	"maps"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

func labelsSet(set map[string]string) []labelChange {
	var changes []labelChange
	for _, key := range slices.Sorted(maps.Keys(set)) {
		changes = append(changes, labelChange{key: key, value: set[key]})
	}
	return changes
}

// patch is the part of a merge patch that changes labels: the object's own, and those of the pods that it makes.
type patch struct {
	Metadata struct{ Labels map[string]*string }
	Spec     struct{ Template, JobTemplate *patch }
}

func readPatch(text []byte) *patch {
	var p patch
	// A patch of another shape is refused when it is applied.
	_ = json.Unmarshal(text, &p)
	return &p
}

func (p *patch) own() []labelChange {
	var changes []labelChange
	for _, key := range slices.Sorted(maps.Keys(p.Metadata.Labels)) {
		change := labelChange{key: key, removed: true}
		if value := p.Metadata.Labels[key]; value != nil {
			change = labelChange{key: key, value: *value}
		}
		changes = append(changes, change)
	}
	return changes
}

func (p *patch) ofPods() []labelChange {
	switch {
	case p.Spec.JobTemplate != nil:
		return p.Spec.JobTemplate.ofPods()
	case p.Spec.Template != nil:
		return p.Spec.Template.own()
	default:
		return nil
	}
}

// patches yields every patch of a scenario, with the namespace of its step.
func patches(sc *scenario.Scenario) iter.Seq2[scenario.Patch, string] {
	return func(yield func(scenario.Patch, string) bool) {
		for step, footprint := range sc.Footprints() {
			for _, p := range footprint.Patches {
				if !yield(p, step.Namespace) {
					return
				}
			}
		}
	}
}

func patchMentions(sc *scenario.Scenario, text string) bool {
	for p := range patches(sc) {
		if bytes.Contains(p.JSON, []byte(text)) {
			return true
		}
	}
	return false
}
