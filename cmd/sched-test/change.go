package main

import (
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/schedtest/sched-test/engine"
)

const standardInput = "-"

// addChangeFlags adds the flags that check and capacity share.
func addChangeFlags(cmd *cobra.Command, change *engine.Change) {
	addListFlag(cmd, &change.Cluster, "cluster", "SOURCE", "what is in the cluster: a snapshot, a Cluster file or manifests")
	addTextFlag(cmd, &change.Namespace, "namespace", "NAME", "the namespace for manifests that have none")
	addTextFlag(cmd, &change.Release, "release", "NAME", "the Helm release of the charts among the manifests")
	addListFlag(cmd, &change.Values, "values", "FILE", "Helm values for the charts among the manifests")
	addListFlag(cmd, &change.Set, "set", "KEY=VALUE", "a Helm value for those charts, as helm's --set")
	addFlag(cmd, "api-versions", "VERSIONS", "API versions that charts see beside the cluster's, with commas between; may repeat", func(text string) error {
		change.APIVersions = append(change.APIVersions, strings.Split(text, ",")...)
		return nil
	})
}

// completeChange adds the arguments of a command line to its flags.
func completeChange(cmd *cobra.Command, change *engine.Change, manifests []string) error {
	change.Manifests, change.Stdin = manifests, os.Stdin
	sources := sourcesOf(*change)
	piped := slices.Index(sources, standardInput)
	switch {
	case len(change.Cluster) == 0:
		return usageError(cmd, cmd.Name()+` needs --cluster SOURCE, such as a file that "sched-test snapshot" wrote`)
	case len(manifests) == 0 && len(change.BaseCluster) == 0 && change.BaseRef+change.BaseFolder == "":
		return usageError(cmd, cmd.Name()+" needs manifests: files, folders, a chart, a kustomization, or - for standard input")
	case piped >= 0 && slices.Contains(sources[piped+1:], standardInput):
		return usageError(cmd, "standard input (-) can be read only once")
	case len(change.BaseValues) > 0 && len(change.Base) == 0:
		return usageError(cmd, "--base-values needs --base")
	}
	return nil
}

func sourcesOf(change engine.Change) []string {
	return slices.Concat(change.Cluster, change.BaseCluster, change.Base, change.Manifests)
}

// isPiped reports whether a source can be read only once.
func isPiped(source string) bool {
	info, err := os.Stat(source)
	return source == standardInput || err == nil && info.Mode().Type() == fs.ModeNamedPipe
}
