// Command sched-test tests Kubernetes scheduling before a merge, with no cluster.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/schedtest/sched-test/cmd/sched-test/internal/report"
)

// exitStatus is the error of a command that has already said what went wrong.
type exitStatus int

const (
	exitFailed      exitStatus = 1
	exitWrongInput  exitStatus = 2
	exitInterrupted exitStatus = 130 // what a shell reports after Ctrl-C
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	silenceLibraries()
	ctx := interruptible()
	err := newRootCommand().ExecuteContext(ctx)
	var status exitStatus
	switch {
	case err == nil:
	case ctx.Err() != nil:
		status = exitInterrupted
	case !errors.As(err, &status):
		_ = report.Message(stderr, "sched-test: "+strings.TrimSpace(err.Error()))
		status = exitWrongInput
	}
	os.Exit(int(status))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "sched-test",
		Short: "Test Kubernetes scheduling before a merge, with no cluster",
		Long: `sched-test simulates the scheduler and controllers of Kubernetes on your manifests,
and checks that what you expect holds for every tie-break and every race.

Start with "sched-test init", which says what to run next.

Exit status: 0 all held, 1 something did not hold, 2 the input or the call is wrong.`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          needCommand,
		PersistentPreRunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Name() != cobra.ShellCompRequestCmd && slices.Contains(args, "") {
				return errors.New("an argument is empty")
			}
			return confine(cmd, args)
		},
	}
	root.SetErr(stderr)
	root.SetVersionTemplate(versionText())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return usageError(cmd, err.Error()) })
	root.AddCommand(
		newRunCommand(), newCheckCommand(), newExplainCommand(), newValidateCommand(), newSnapshotCommand(), newCapacityCommand(),
		newPullCommand(), newInitCommand(), newRulesCommand(), newSchemaCommand(), newVersionCommand(),
	)
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.RunE = needCommand
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, topic []string) error {
		_, _, err := root.Find(topic)
		return err
	}
	return root
}

// needCommand fails, since a script whose command came out empty must not pass.
func needCommand(cmd *cobra.Command, _ []string) error {
	cmd.SetOut(stderr)
	return errors.Join(cmd.Help(), exitWrongInput)
}

func usageError(cmd *cobra.Command, problem string) error {
	return fmt.Errorf("%s\nSee \"%s --help\"", problem, cmd.CommandPath())
}

// interruptible gives a context that Ctrl-C cancels. Work that does not notice, such as a read of
// standard input, is cut off after a moment in which a file that is being replaced can be finished.
func interruptible() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		stop()
		time.Sleep(time.Second)
		os.Exit(int(exitInterrupted))
	})
	return ctx
}
