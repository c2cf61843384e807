package steps

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// noteVersionWarnings notes what the scenario's version of Kubernetes does not take of an object.
func (c *compiler) noteVersionWarnings(prepared *api.Object, dropped diag.List) {
	note := func(rule string, warnings diag.List) {
		if !api.Ignores(prepared.Typed.GetAnnotations(), rule) {
			c.warn(rule, prepared.Key, warnings)
		}
	}
	note(sim.RuleDisabledAPI, admission.DisabledAPI(prepared, c.Scenario.Kubernetes))
	note(sim.RuleDroppedField, dropped)
}

// warn notes each warning once for all runs.
func (c *compiler) warn(rule string, key api.Key, warnings diag.List) {
	for _, w := range warnings {
		if warning := (sim.VersionWarning{Rule: rule, Key: key, Error: *w}); !slices.Contains(c.VersionWarnings, warning) {
			c.VersionWarnings = append(c.VersionWarnings, warning)
		}
	}
}

// noteDroppedFromMutations notes the fields that are dropped from what `mutate` adds to pods.
func (c *compiler) noteDroppedFromMutations() {
	for _, m := range c.Scenario.Mutations {
		c.warn(sim.RuleDroppedField, api.Key{Kind: "Pod", Name: m.Pods.String()}, admission.DroppedFrom(m, c.Scenario.Kubernetes))
	}
}
