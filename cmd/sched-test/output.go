package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/mattn/go-colorable"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/schedtest/sched-test/cmd/sched-test/internal/report"
	"github.com/schedtest/sched-test/engine"
)

// document is what a command has to say.
type document interface {
	Write(w io.Writer, format report.Format, colored bool) error
}

// outputs are the places that a document goes to: standard output, and the files of --output.
type outputs struct {
	format  report.Format
	files   []outputFile
	verbose bool
	// inputs are never written to.
	inputs inputs
}

type outputFile struct {
	format report.Format
	path   string
}

func (o *outputs) addFlags(cmd *cobra.Command, formats ...report.Format) {
	o.format = report.Text
	addChoiceFlag(cmd, &o.format, "format", "FORMAT", "of standard output: "+strings.Join(words(formats), ", "), formats...)
	addFlag(cmd, "output", "FORMAT=FILE", "write another format to a file; may repeat", func(text string) error {
		format, path, _ := strings.Cut(text, "=")
		if path == "" {
			return errors.New("want FORMAT=FILE, such as json=report.json")
		}
		if path == "-" {
			return errors.New("want a file; --format sets what goes to standard output")
		}
		if slices.ContainsFunc(o.files, func(file outputFile) bool { return absolute(file.path) == absolute(path) }) {
			return errors.New("another --output writes that file")
		}
		o.files = append(o.files, outputFile{report.Format(format), path})
		return oneOf(report.Format(format), formats)
	})
}

func (o *outputs) addVerboseFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&o.verbose, "verbose", "v", false, "show each step, and the details of every warning")
}

func (o *outputs) showSteps() bool {
	return o.verbose || o.format.ShowsSteps() ||
		slices.ContainsFunc(o.files, func(file outputFile) bool { return file.format.ShowsSteps() })
}

// write leaves standard output for last, since a closed pipe there ends the process.
func (o *outputs) write(doc document) error {
	var problems []error
	for _, file := range o.files {
		if err := o.inputs.protect(file.path); err != nil {
			problems = append(problems, err)
			continue
		}
		var content bytes.Buffer
		if err := doc.Write(&content, file.format, false); err != nil {
			return err
		}
		problems = append(problems, writeFile(file.path, &content))
	}
	stdout, colored := console(os.Stdout)
	if err := doc.Write(stdout, o.format, colored); err != nil {
		problems = append(problems, fmt.Errorf("cannot write the report: %w", err))
	}
	return errors.Join(problems...)
}

// deliver completes a report, writes it, and gives its exit status.
func (o *outputs) deliver(r *report.Report) error {
	r.Version, r.Rules, r.Root, r.Verbose = buildVersion(), engine.Rules, repositoryRoot(), o.verbose
	for _, result := range r.Results {
		o.inputs.add(result.File)
		for _, f := range result.Failures {
			o.inputs.add(f.File)
		}
	}
	r.Anchor = o.inputs.anchor(r.Root)
	if err := o.write(r); err != nil {
		return err
	}
	switch r.Status() {
	case engine.Pass:
		return nil
	case engine.Fail:
		return exitFailed
	}
	if o.format == report.Text || o.format == report.GitHub {
		return exitWrongInput
	}
	// Standard output is for a program, so tell the person too.
	var problems []engine.Finding
	for _, result := range r.Results {
		if result.Status == engine.Error {
			problems = append(problems, result.Failures...)
		}
	}
	return wrongInput(problems)
}

// stopped is the error of work that was interrupted or whose input was wrong, and else nil.
func stopped(ctx context.Context, problems []engine.Finding) error {
	if ctx.Err() != nil || len(problems) == 0 {
		return ctx.Err()
	}
	return wrongInput(problems)
}

// wrongInput prints errors in the input to standard error.
func wrongInput(problems []engine.Finding) error {
	w, colored := console(stderr)
	return errors.Join(report.InputErrors(w, problems, colored), exitWrongInput)
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

// console gives a writer that understands colours on Windows too, and whether to use them.
func console(f *os.File) (w io.Writer, colored bool) {
	return colorable.NewColorable(f), isTerminal(f) && os.Getenv("NO_COLOR") == ""
}
