package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by scripts/release. Other builds take it from the module.
var version string

// kubernetesVersions are those that can be simulated.
const kubernetesVersions = "1.33 to 1.37"

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func versionText() string {
	return "sched-test " + buildVersion() + ", simulating Kubernetes " + kubernetesVersions + "\n"
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Print(versionText())
			return err
		},
	}
}
