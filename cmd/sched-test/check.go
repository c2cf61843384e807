package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/schedtest/sched-test/cmd/sched-test/internal/gc"
	"github.com/schedtest/sched-test/cmd/sched-test/internal/report"
	"github.com/schedtest/sched-test/engine"
)

func newCheckCommand() *cobra.Command {
	var change engine.Change
	var options engine.Options
	var outputs outputs
	var explained string
	failOn := "deny"
	cmd := &cobra.Command{
		Use:   "check --cluster SOURCE MANIFEST...",
		Short: "Check that manifests roll out and run on a cluster, with no scenario",
		Long: `Simulate applying manifests to a cluster. It fails if pods would stay Pending or be refused,
if a rollout would get stuck, or if a rule denies.

A SOURCE or a MANIFEST is a file, a folder, a glob, a chart, a kustomization, or - for standard input.
With --base-ref, --base or --base-cluster, only what is new or worse fails.`,
		Example: `  sched-test check --cluster cluster.yaml deploy/
  sched-test check --cluster cluster.yaml -n shop --values prod.yaml chart/ --survive zone
  sched-test check --cluster cluster.yaml --base-ref origin/main deploy/
  helm template chart/ | sched-test check --cluster cluster.yaml -`,
		RunE: func(cmd *cobra.Command, manifests []string) error {
			if err := completeChange(cmd, &change, manifests); err != nil {
				return err
			}
			if len(change.Survive) > 0 {
				gc.FavorSpeed()
			}
			change.FailOnWarn, options.OmitSteps = failOn == "warn", !outputs.showSteps()
			options.OnInput = outputs.inputs.add
			if len(options.Kubernetes) > 1 && slices.ContainsFunc(sourcesOf(change), func(source string) bool { return source != standardInput && isPiped(source) }) {
				return usageError(cmd, "a named pipe can be read only once, so it takes one --kubernetes")
			}
			if explained != "" {
				return explainCheck(cmd, change, explained, options, &outputs)
			}
			followed, stop := showSearchProgress(options, func() string { return "checking" })
			results := engine.CheckVersions(cmd.Context(), change, followed)
			stop()
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			return outputs.deliver(&report.Report{
				Command: report.Check, Options: options, Results: results,
				Replay: func(_ engine.Result, token string) engine.Result {
					if slices.ContainsFunc(sourcesOf(change), isPiped) || change.FewestNodes != "" {
						return engine.Result{} // the input is gone, or the token is for another size of pool
					}
					return engine.Check(cmd.Context(), change, replayOptions(options, token))
				},
			})
		},
	}
	addChangeFlags(cmd, &change)
	addTextFlag(cmd, &change.BaseRef, "base-ref", "REV", "the git revision that has the manifests, values and cluster before the change")
	addTextFlag(cmd, &change.BaseFolder, "base-folder", "DIR", "like --base-ref, for a checkout of that revision")
	addListFlag(cmd, &change.Base, "base", "SOURCE", "the manifests before the change")
	addListFlag(cmd, &change.BaseValues, "base-values", "FILE", "Helm values for --base, in place of --values")
	addListFlag(cmd, &change.BaseCluster, "base-cluster", "SOURCE", "the cluster before the change")
	addChoiceFlag(cmd, &failOn, "fail-on", "LEVEL", "deny, or warn to fail on warnings too", "deny", "warn")
	addFlag(cmd, "survive", "WHAT", "lose each node, zone or label KEY's value in turn, lose the nodes with KEY=VALUE, or drain each node; may repeat", func(what string) error {
		if !slices.Contains(change.Survive, what) {
			change.Survive = append(change.Survive, what)
		}
		return nil
	})
	completeWith(cmd, "survive", []string{"node", "zone", "drain"})
	addTextFlag(cmd, &change.FewestNodes, "fewest-nodes", "POOL", "find the smallest size of a pool with which the check passes")
	addTextFlag(cmd, &explained, "explain", "POD", "show every node's verdict and scores for one pod, in place of the report")
	cmd.Flags().BoolVar(&change.AtMax, "at-max", false, "scale the target of every HPA to its maximum")
	addInputFlags(cmd, &options)
	addSearchFlags(cmd, &options)
	outputs.addFlags(cmd, report.Formats()...)
	outputs.addVerboseFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("fewest-nodes", "explain")
	cmd.MarkFlagsMutuallyExclusive("fewest-nodes", "replay")
	return cmd
}

func explainCheck(cmd *cobra.Command, change engine.Change, pod string, options engine.Options, outputs *outputs) error {
	for _, file := range append(slices.Clone(outputs.files), outputFile{format: outputs.format}) {
		if file.format != report.Text && file.format != report.JSON {
			return usageError(cmd, "--explain writes text or json, and not "+string(file.format))
		}
	}
	explanation, problems := engine.ExplainCheck(cmd.Context(), change, engine.Query{Pod: pod}, options)
	if err := stopped(cmd.Context(), problems); err != nil {
		return err
	}
	return outputs.write(report.Explanation(explanation))
}
