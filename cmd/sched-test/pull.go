package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/schedtest/sched-test/cmd/sched-test/internal/report"
	"github.com/schedtest/sched-test/engine"
)

func newPullCommand() *cobra.Command {
	var options engine.PullOptions
	cmd := &cobra.Command{
		Use:   "pull PATH...",
		Short: "Download the remote charts that manifests or scenarios name",
		Long: `Download into .sched-test the charts that HelmReleases, Applications, helmCharts and charts'
dependencies name. It uses Helm's credentials. What the lock file has is not asked for again.

Exit status 1 means that some chart could not be pulled.`,
		Example: `  sched-test pull clusters/prod
  sched-test pull --base-ref main clusters/prod`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if options.Paths = paths; len(paths) == 0 {
				return usageError(cmd, "pull needs the paths that you give to check or run")
			}
			var done atomic.Int64
			options.OnChart = func(engine.PulledChart) { done.Add(1) }
			stop := showProgress(func() string { return fmt.Sprintf("pulling charts: %d done", done.Load()) })
			charts, problems := engine.Pull(cmd.Context(), options)
			stop()
			if len(problems) > 0 {
				return wrongInput(problems)
			}
			return cmp.Or(cmd.Context().Err(), listPulled(charts))
		},
	}
	addTextFlag(cmd, &options.BaseRef, "base-ref", "REV", "also pull what the manifests name in this git revision")
	addGitOpsFlags(cmd, &options.Repositories, &options.Destination)
	addConfineFlag(cmd)
	cmd.Flags().BoolVar(&options.Update, "update", false, "resolve versions again, in place of keeping to the lock file")
	cmd.Flags().BoolVar(&options.PlainHTTP, "plain-http", false, "talk to OCI registries without TLS")
	return cmd
}

func listPulled(charts []engine.PulledChart) error {
	var errs []error
	var downloaded, failed int
	for _, c := range charts {
		name := strings.TrimSpace(c.Name+" "+c.Version) + " from " + c.Repository
		switch {
		case c.Problem != "":
			failed++
			errs = append(errs, report.Message(stderr, fmt.Sprintf("%s:%d: cannot pull %s: %s", c.File, max(c.Line, 1), name, c.Problem)))
		case c.Downloaded:
			downloaded++
			errs = append(errs, report.Message(os.Stdout, "pulled "+name))
		}
	}
	summary := fmt.Sprintf("%d pulled, %d there already, %d failed", downloaded, len(charts)-downloaded-failed, failed)
	if len(charts) == 0 {
		summary = "these paths name no remote chart"
	}
	if errs = append(errs, report.Message(os.Stdout, summary)); failed > 0 {
		errs = append(errs, exitFailed)
	}
	return errors.Join(errs...)
}
