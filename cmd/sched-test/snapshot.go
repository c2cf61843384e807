package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/schedtest/sched-test/cmd/sched-test/internal/report"
	"github.com/schedtest/sched-test/engine"
)

func newSnapshotCommand() *cobra.Command {
	var source engine.SnapshotSource
	var file string
	cmd := &cobra.Command{
		Use:   "snapshot [DUMP]",
		Short: "Write a snapshot of a cluster that is safe to commit",
		Long: `Write what scheduling needs of a cluster, sorted and without secrets, to standard output.

It lists the objects of the kubeconfig's cluster and changes none. With DUMP, a file or - for
standard input, it reads what "kubectl get -o yaml" or "-o json" wrote instead.`,
		Example: `  sched-test snapshot --context production -o cluster.yaml
  sched-test snapshot - < dump.json > cluster.yaml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var read inputs
			read.addAll(append(filepath.SplitList(os.Getenv("KUBECONFIG")), source.Kubeconfig)...)
			switch {
			case len(args) == 0:
			case source.Kubeconfig != "" || source.Context != "":
				return usageError(cmd, "a dump is read in place of a cluster, so it cannot go with --kubeconfig or --context")
			case args[0] == standardInput:
				source.Dump, source.DumpName = os.Stdin, "<stdin>"
			default:
				dump, err := os.Open(args[0])
				if err != nil {
					return err
				}
				defer dump.Close()
				read.add(args[0])
				source.Dump, source.DumpName = dump, args[0]
			}
			if err := read.protect(file); err != nil {
				return err
			}
			os.Stderr = stderr // a kubeconfig's credential plugin prompts there
			// Nothing is written until all of it has been read: half a cluster would look like a whole one.
			var snapshot bytes.Buffer
			stop := showProgress(func() string { return "reading the cluster" })
			notes, problems := engine.Snapshot(cmd.Context(), source, &snapshot)
			stop()
			for _, note := range notes {
				_ = report.Message(stderr, "note: "+note)
			}
			if err := stopped(cmd.Context(), problems); err != nil {
				return err
			}
			return writeSnapshot(file, &snapshot)
		},
	}
	addTextFlag(cmd, &source.Kubeconfig, "kubeconfig", "FILE", "the kubeconfig, by default that of kubectl")
	addTextFlag(cmd, &source.Context, "context", "NAME", "the kubeconfig's context, by default its current one")
	cmd.Flags().VarP(&parsedFlag{placeholder: "FILE", parse: func(text string) error {
		if file = text; file == "yaml" || file == "json" { // the habit of kubectl
			return errors.New("want the name of a file: a snapshot has one format")
		}
		return nil
	}}, "output", "o", "replace this file, and only once the snapshot is whole")
	return cmd
}

func writeSnapshot(file string, snapshot *bytes.Buffer) error {
	if file != "" && file != "-" {
		return writeFile(file, snapshot)
	}
	if _, err := snapshot.WriteTo(os.Stdout); err != nil {
		return fmt.Errorf("cannot write the snapshot: %w", err)
	}
	return nil
}
