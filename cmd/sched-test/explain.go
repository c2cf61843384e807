package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/schedtest/sched-test/cmd/sched-test/internal/report"
	"github.com/schedtest/sched-test/engine"
)

func newExplainCommand() *cobra.Command {
	var query engine.Query
	var options engine.Options
	var outputs outputs
	cmd := &cobra.Command{
		Use:   "explain SCENARIO POD",
		Short: "Show every node's verdict and scores for one pod",
		Long: `Show every node's verdict and weighted scores at a pod's last scheduling attempt.
POD is NAME or NAMESPACE/NAME. For a pod of a check, add --explain POD to the check.`,
		Example: `  sched-test explain scenarios/zones.yaml web-0
  sched-test explain scenarios/zones.yaml shop/web-3 --step 1`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 2 {
				return usageError(cmd, "explain takes a scenario file and a pod's name")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			suite := engine.Load(args[0])
			if len(suite.Problems) > 0 {
				return wrongInput(suite.Problems)
			}
			if len(suite.Scenarios) != 1 {
				return fmt.Errorf("%s holds %d scenarios: name the file of one", args[0], len(suite.Scenarios))
			}
			query.Pod, options.OnInput = args[1], outputs.inputs.add
			explanation, problems := engine.Explain(cmd.Context(), suite.Scenarios[0], query, options)
			if err := stopped(cmd.Context(), problems); err != nil {
				return err
			}
			return outputs.write(report.Explanation(explanation))
		},
	}
	addFlag(cmd, "step", "N", "look no further than step N; the start is 0", func(text string) error {
		step, err := wholeNumber(text)
		query.Step = &step
		return err
	})
	addTextFlag(cmd, &query.Cluster, "cluster", "NAME", "the entry of the scenario's clusters to run on")
	addReplayFlag(cmd, &options)
	addInputFlags(cmd, &options)
	outputs.addFlags(cmd, report.Text, report.JSON)
	return cmd
}
