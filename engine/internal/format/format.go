// Package format reads scenario files, with every step and expectation that sched-test has.
package format

import (
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
)

var grammar = scenario.Grammar{Action: steps.Read, Check: expect.Read}

// Load is scenario.Load, with no settings.
func Load(file string) ([]*scenario.Scenario, diag.List) { return LoadWith(file, scenario.Settings{}) }

// LoadWith is scenario.Load.
func LoadWith(file string, settings scenario.Settings) ([]*scenario.Scenario, diag.List) {
	return scenario.Load(file, grammar, settings)
}
