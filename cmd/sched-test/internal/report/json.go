package report

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/schedtest/sched-test/engine"
)

type jsonReport struct {
	Status        engine.Status  `json:"status"`
	Scenarios     []jsonScenario `json:"scenarios"`
	OrphanGoldens []string       `json:"orphanGoldens,omitempty"`
	NotSelected   int            `json:"notSelected,omitempty"`
}

type jsonScenario struct {
	engine.Result
	Certainty string `json:"certainty,omitempty"`
}

func (r *Report) writeJSON(w io.Writer) error {
	scenarios := make([]jsonScenario, len(r.Results))
	for i, result := range r.Results {
		result.Failures = orEmpty(result.Failures)
		result.Warnings = orEmpty(result.Warnings)
		result.Unchecked = orEmpty(result.Unchecked)
		result.Steps = orEmpty(slices.Clone(result.Steps))
		for j := range result.Steps {
			step := &result.Steps[j]
			step.Pods, step.Nodes = orEmpty(step.Pods), orEmpty(step.Nodes)
		}
		scenarios[i] = jsonScenario{result, r.jsonCertainty(result)}
	}
	return encodeJSON(w, jsonReport{r.Status(), scenarios, r.OrphanGoldens, r.LeftOut})
}

// jsonCertainty keeps to the words that scripts know. Races that are turned off do not count against a proof.
func (r *Report) jsonCertainty(result engine.Result) string {
	switch word := r.certainty(result); {
	case word != tiesProved:
		return word
	case result.Races.Level == engine.RacesOff:
		return proved
	default:
		return sampled
	}
}

// orEmpty makes a list come out as [] and never as null, so that scripts can loop over it.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func encodeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
