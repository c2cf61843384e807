package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"

	"github.com/schedtest/sched-test/cmd/sched-test/internal/report"
	"github.com/schedtest/sched-test/engine"
	"github.com/schedtest/sched-test/rego"
)

func newRulesCommand() *cobra.Command {
	var outputs outputs
	var source bool
	cmd := &cobra.Command{
		Use:   "rules [RULE...]",
		Short: "List the built-in rules, with their reasons and fixes",
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			var names []string
			for _, rule := range engine.Rules() {
				names = append(names, cobra.CompletionWithDesc(rule.Name, rule.Title))
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, names []string) error {
			if source && (len(names) != 1 || cmd.Flags().Changed("output") || cmd.Flags().Changed("format")) {
				return errors.New("--source prints one rule as Rego: name just one, and give no --format or --output")
			}
			all := engine.Rules()
			if len(names) == 0 {
				return outputs.write(report.Rules{Rules: all})
			}
			var named report.Rules
			for _, name := range names {
				i := slices.IndexFunc(all, func(rule engine.Rule) bool { return rule.Name == name })
				if i < 0 {
					return fmt.Errorf(`no built-in rule is named %q; "sched-test rules" lists them`, name)
				}
				named.Rules = append(named.Rules, all[i])
			}
			if source {
				return printSource(cmd.OutOrStdout(), names[0])
			}
			return outputs.write(named)
		},
	}
	outputs.addFlags(cmd, report.Text, report.JSON)
	cmd.Flags().BoolVar(&source, "source", false, "print the rule's Rego, to copy and change")
	return cmd
}

func printSource(w io.Writer, rule string) error {
	paths, err := fs.Glob(rego.Files, "rules/*/"+rule+".rego")
	if err != nil {
		return err
	}
	text, err := rego.Files.ReadFile(paths[0])
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}
