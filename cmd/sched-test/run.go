package main

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/schedtest/sched-test/cmd/sched-test/internal/gc"
	"github.com/schedtest/sched-test/cmd/sched-test/internal/report"
	"github.com/schedtest/sched-test/engine"
)

// runner holds the flags of the run command.
type runner struct {
	options   engine.Options
	selection selection
	outputs   outputs
}

func newRunCommand() *cobra.Command {
	var r runner
	var watch bool
	cmd := &cobra.Command{
		Use:   "run [PATH...]",
		Short: "Run scenarios",
		Long: `Run the scenarios in the given files and folders, by default ./scenarios.

A pass is "proved" if it holds for every tie-break and every race, "ties proved" if only races
are left open, and "sampled" if the search's budget ended before the ties were covered.`,
		Example: `  sched-test run
  sched-test run scenarios/zones.yaml --ties prove
  sched-test run --update
  sched-test run --shard 2/4 --format github --output junit=report.xml`,
		RunE: func(cmd *cobra.Command, args []string) error {
			gc.FavorSpeed()
			paths, err := scenarioPaths(args)
			if err != nil {
				return err
			}
			r.options.OmitSteps = !r.outputs.showSteps()
			r.options.OnInput = r.outputs.inputs.add
			if watch {
				return r.watch(cmd.Context(), paths)
			}
			return r.run(cmd.Context(), engine.Load(paths...))
		},
	}
	cmd.Flags().BoolVar(&r.options.Update, "update", false, "write golden files instead of comparing them")
	cmd.Flags().BoolVar(&watch, "watch", false, "run again whenever a file that the scenarios read changes")
	r.selection.addFlags(cmd)
	addSearchFlags(cmd, &r.options)
	addInputFlags(cmd, &r.options)
	r.outputs.addFlags(cmd, report.Formats()...)
	r.outputs.addVerboseFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("update", "replay")
	return cmd
}

func (r *runner) run(ctx context.Context, suite *engine.Suite) error {
	problems := suite.Problems
	for _, scenario := range suite.Scenarios {
		r.outputs.inputs.add(scenario.File)
	}
	scenarios, err := r.selection.of(ctx, suite.Scenarios)
	if err == nil && r.options.Replay != "" && len(scenarios) > 1 {
		scenarios, err = nil, fmt.Errorf("--replay repeats a run of one scenario, but %d were found: name its file", len(scenarios))
	}
	if err != nil {
		// As a result, it reaches the --output files too, which would otherwise keep an earlier pass.
		problems = append(problems, engine.Finding{Message: err.Error()})
	}

	var done, failed atomic.Int64
	options, stop := showSearchProgress(r.options, func() string {
		return fmt.Sprintf("%d of %d done, %d failed", done.Load(), len(scenarios), failed.Load())
	})
	results, err := inParallel(ctx, scenarios, func(scenario *engine.Scenario) []engine.Result {
		results := engine.Run(ctx, scenario, options)
		done.Add(1)
		if slices.ContainsFunc(results, func(result engine.Result) bool { return result.Status != engine.Pass }) {
			failed.Add(1)
		}
		return results
	})
	stop()
	if err != nil || ctx.Err() != nil {
		return exitInterrupted
	}
	return r.outputs.deliver(&report.Report{
		Command:       report.Run,
		Options:       r.options,
		Results:       append(slices.Concat(results...), problemResults(problems)...),
		OrphanGoldens: suite.OrphanGoldens,
		LeftOut:       len(suite.Scenarios) - len(scenarios),
		Replay: func(result engine.Result, token string) engine.Result {
			scenario := scenarios[slices.IndexFunc(scenarios, func(s *engine.Scenario) bool { return s.File == result.File })]
			for _, again := range engine.Run(ctx, scenario, replayOptions(r.options, token)) {
				if again.Cluster == result.Cluster {
					return again
				}
			}
			return engine.Result{}
		},
	})
}

// replayOptions repeat a counterexample, and write nothing.
func replayOptions(options engine.Options, token string) engine.Options {
	return engine.Options{Policies: options.Policies, Repositories: options.Repositories, Destination: options.Destination, Replay: token}
}
