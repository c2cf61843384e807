package engine

import (
	"context"

	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/policy"
)

// Run plays a scenario and judges it. It gives one Result, or one for each entry of `clusters`.
// Different scenarios may run at the same time.
func Run(ctx context.Context, s *Scenario, options Options) []Result {
	return convertEach(s.file().Run(ctx, options.internal()), publicResult)
}

// Validate reports what is wrong with a scenario's input, with no simulation.
func Validate(s *Scenario, options Options) []Finding {
	return publicFindings(s.file().Validate(options.internal()))
}

// Explain shows a pod's last scheduling attempt. The findings are errors in the input or the query.
func Explain(ctx context.Context, s *Scenario, query Query, options Options) (Explanation, []Finding) {
	explanation, problems := s.file().Explain(ctx, query.internal(), options.internal())
	return publicExplanation(explanation), publicFindings(problems)
}

// Rules lists the built-in rules by name.
func Rules() []Rule {
	return convertEach(policy.Builtins(), func(d policy.Description) Rule { return Rule(d) })
}

// Schema is the JSON Schema of scenario and Cluster files, for editors.
func Schema() ([]byte, error) { return scenario.JSONSchema() }
