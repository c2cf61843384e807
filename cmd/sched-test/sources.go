package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/schedtest/sched-test/engine"
)

// addInputFlags adds the flags of every command that reads scenarios or manifests.
func addInputFlags(cmd *cobra.Command, options *engine.Options) {
	addListFlag(cmd, &options.Policies, "policy", "PATH", "a Rego file or folder to add")
	addListFlag(cmd, &options.Kubernetes, "kubernetes", "VERSION", "the version to simulate, "+kubernetesVersions+"; run and check compare several")
	addGitOpsFlags(cmd, &options.Repositories, &options.Destination)
	addConfineFlag(cmd)
}

func addGitOpsFlags(cmd *cobra.Command, repositories *[]string, destination *string) {
	addListFlag(cmd, repositories, "repo", "URL=DIR", "where a source of Flux or Argo CD is checked out")
	addTextFlag(cmd, destination, "destination", "NAME", "the cluster to simulate, where Flux or Argo CD deploys to several")
}

func addConfineFlag(cmd *cobra.Command) {
	addFlag(cmd, "confine", "DIR", "read nothing outside this folder, but for paths on the command line; may repeat", func(string) error { return nil })
}

// confine applies --confine, if the command has it. It knows paths by their flags' placeholders.
func confine(cmd *cobra.Command, args []string) error {
	var folders []string
	exempt := slices.Clone(args)
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		parsed, _ := flag.Value.(*parsedFlag)
		switch placeholder := flag.Value.Type(); {
		case flag.Name == "confine":
			folders = parsed.all
		case placeholder == "URL=DIR":
			for _, pair := range parsed.all {
				_, folder, _ := strings.Cut(pair, "=")
				exempt = append(exempt, folder)
			}
		case slices.Contains([]string{"SOURCE", "FILE", "PATH", "DIR"}, placeholder):
			exempt = append(exempt, parsed.all...)
		}
	})
	return engine.Confine(folders, exempt)
}
