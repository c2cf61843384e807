package main

import (
	"github.com/spf13/cobra"

	"github.com/schedtest/sched-test/cmd/sched-test/internal/report"
	"github.com/schedtest/sched-test/engine"
)

func newValidateCommand() *cobra.Command {
	var options engine.Options
	var outputs outputs
	cmd := &cobra.Command{
		Use:   "validate [PATH...]",
		Short: "Check scenarios' schema, references and policies, with no simulation",
		RunE: func(cmd *cobra.Command, args []string) error {
			paths, err := scenarioPaths(args)
			if err != nil {
				return err
			}
			options.OnInput = outputs.inputs.add
			suite := engine.Load(paths...)
			results, err := inParallel(cmd.Context(), suite.Scenarios, func(scenario *engine.Scenario) engine.Result {
				problems := engine.Validate(scenario, options)
				result := engine.Result{File: scenario.File, Name: scenario.Name(), Status: engine.Pass, Failures: problems}
				if len(problems) > 0 {
					result.Status = engine.Error
				}
				return result
			})
			if err != nil {
				return err
			}
			return outputs.deliver(&report.Report{
				Command:       report.Validate,
				Results:       append(results, problemResults(suite.Problems)...),
				OrphanGoldens: suite.OrphanGoldens,
			})
		},
	}
	addInputFlags(cmd, &options)
	outputs.addFlags(cmd, report.Formats()...)
	return cmd
}
