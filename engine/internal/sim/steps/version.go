package steps

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// applyVersion notes each field that the scenario's version of Kubernetes drops, once for all runs.
func (c *compiler) applyVersion(prepared *api.Object) diag.List {
	dropped, errs := admission.ApplyVersion(prepared, c.Scenario.Kubernetes)
	for _, warning := range dropped {
		if !slices.ContainsFunc(c.Dropped, func(other *diag.Error) bool { return *other == *warning }) {
			c.Dropped = append(c.Dropped, warning)
		}
	}
	return errs
}
