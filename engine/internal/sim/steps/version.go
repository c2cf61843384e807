package steps

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// applyVersion notes each field that the scenario's version of Kubernetes drops, once for all runs.
func (c *compiler) applyVersion(prepared *api.Object) diag.List {
	dropped, errs := admission.ApplyVersion(prepared, c.Scenario.Kubernetes)
	if api.Ignores(prepared.Typed.GetAnnotations(), "dropped-field") {
		return errs
	}
	for _, warning := range dropped {
		if field := (sim.DroppedField{Key: prepared.Key, Error: *warning}); !slices.Contains(c.Dropped, field) {
			c.Dropped = append(c.Dropped, field)
		}
	}
	return errs
}
