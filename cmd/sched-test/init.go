package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/schedtest/sched-test/cmd/sched-test/internal/report"
	"github.com/schedtest/sched-test/engine"
)

var (
	//go:embed starter/first.yaml
	starterScenario string
	//go:embed starter/workflow.yml
	starterWorkflow string
)

func newInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write a GitHub workflow for this repository, or a first scenario",
		Long: `Find the entry points of Flux or Argo CD, or else the charts, overlays and manifests, and write a
GitHub workflow that checks them. Where there are none, write a first scenario and a workflow that runs it.
A file that exists is left as it is.`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: func(_ *cobra.Command, args []string) error {
			folder := filepath.Join(args...)
			if info, err := os.Stat(cmp.Or(folder, ".")); err == nil && info.IsDir() {
				found, err := engine.FindEntryPoints(cmp.Or(folder, "."))
				if err != nil {
					return err
				}
				if len(found) > 0 {
					return initCheck(cmp.Or(folder, "."), found)
				}
			}
			scenarios := filepath.Join(folder, defaultScenarios)
			if err := writeStarter(filepath.Join(scenarios, "first.yaml"), starterScenario); err != nil {
				return err
			}
			if err := writeStarter(workflowPath(folder), starterWorkflow); err != nil {
				return err
			}
			next := "sched-test run"
			if scenarios != defaultScenarios {
				next += " " + report.ShellWord(scenarios)
			}
			_, err := fmt.Println("\nNext:", next)
			return err
		},
	}
}

func workflowPath(folder string) string {
	return filepath.Join(folder, ".github", "workflows", "sched-test.yml")
}

func writeStarter(path, content string) error {
	if _, err := os.Lstat(path); err == nil {
		fmt.Println("kept", path, "(it exists already)")
		return nil
	}
	if err := createFile(path, strings.NewReader(content)); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	fmt.Println("created", path)
	return nil
}
