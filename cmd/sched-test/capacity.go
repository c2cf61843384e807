package main

import (
	"github.com/spf13/cobra"

	"github.com/schedtest/sched-test/cmd/sched-test/internal/report"
	"github.com/schedtest/sched-test/engine"
)

func newCapacityCommand() *cobra.Command {
	var change engine.Change
	var options engine.Options
	var outputs outputs
	cmd := &cobra.Command{
		Use:   "capacity --cluster SOURCE MANIFEST...",
		Short: "Show how many more replicas of each workload fit",
		Long: `Simulate applying manifests, then show how many more replicas of each workload would be placed
with no preemption, and what stops the next. Each workload is counted as if it alone grew.`,
		Example: "  sched-test capacity --cluster cluster.yaml deploy/",
		RunE: func(cmd *cobra.Command, manifests []string) error {
			if err := completeChange(cmd, &change, manifests); err != nil {
				return err
			}
			options.OnInput = outputs.inputs.add
			stop := showProgress(func() string { return "placing replicas" })
			workloads, problems := engine.Capacity(cmd.Context(), change, options)
			stop()
			if err := stopped(cmd.Context(), problems); err != nil {
				return err
			}
			return outputs.write(report.Capacity{Workloads: workloads})
		},
	}
	addChangeFlags(cmd, &change)
	addInputFlags(cmd, &options)
	outputs.addFlags(cmd, report.Text, report.JSON)
	return cmd
}
