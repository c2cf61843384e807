// Package report writes the engine's results for people and for other programs, one format per file.
package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine"
)

// Command is what produced a report.
type Command string

// The commands whose results can be written in every format.
const (
	Run      Command = "run"
	Check    Command = "check"
	Validate Command = "validate"
)

// Report is everything that one command found.
type Report struct {
	Command Command
	Version string
	Options engine.Options
	Results []engine.Result
	// OrphanGoldens are golden files that no scenario compares.
	OrphanGoldens []string
	// LeftOut counts the scenarios that a filter or a shard did not select.
	LeftOut int
	// Rules describes the built-in rules. Only SARIF asks, since loading them takes time.
	Rules func() []engine.Rule
	// Root is the absolute path of the repository. Annotations and SARIF name files relative to it.
	Root string
	// Anchor is a file in the repository, for SARIF to attach the findings to that lie in none.
	Anchor string
	// Replay repeats a result's counterexample, for HTML to draw. It may be nil, or give no steps.
	Replay func(result engine.Result, token string) engine.Result
	// Verbose adds each step, and the details of every warning, to the text report.
	Verbose bool
}

// Format is a way to write a Report.
type Format string

// The formats, as the command line spells them.
const (
	Text     Format = "text"
	JSON     Format = "json"
	JUnit    Format = "junit"
	GitHub   Format = "github"
	SARIF    Format = "sarif"
	Markdown Format = "markdown"
	HTML     Format = "html"
)

// Formats lists every Format.
func Formats() []Format { return []Format{Text, JSON, JUnit, GitHub, SARIF, Markdown, HTML} }

// ShowsSteps tells whether the format needs Result.Steps, which are costly on a large cluster.
func (f Format) ShowsSteps() bool { return f == JSON || f == HTML }

// Write writes the report. Only text has colour.
func (r *Report) Write(w io.Writer, format Format, colored bool) error {
	switch format {
	case JSON:
		return r.writeJSON(w)
	case JUnit:
		return r.writeJUnit(w)
	case GitHub:
		return r.writeGitHub(w)
	case SARIF:
		return r.writeSARIF(w)
	case Markdown:
		return r.writeMarkdown(w)
	case HTML:
		return r.writeHTML(w)
	default:
		return r.writeText(w, colored)
	}
}

// Status is the worst status of any result.
func (r *Report) Status() engine.Status {
	worst := engine.Pass
	for _, result := range r.Results {
		if severity(result.Status) > severity(worst) {
			worst = result.Status
		}
	}
	return worst
}

func severity(status engine.Status) int {
	return slices.Index([]engine.Status{engine.Pass, engine.Fail, engine.Error}, status)
}

// worstFirst orders the results for the formats that a reader or a service may cut short.
func (r *Report) worstFirst() []engine.Result {
	return slices.SortedStableFunc(slices.Values(r.Results), func(a, b engine.Result) int {
		return cmp.Compare(severity(b.Status), severity(a.Status))
	})
}

func (r *Report) count(status engine.Status) int {
	n := 0
	for _, result := range r.Results {
		if result.Status == status {
			n++
		}
	}
	return n
}

func title(result engine.Result) string {
	name := cmp.Or(result.Name, result.File)
	if result.Cluster != "" {
		name += " [" + result.Cluster + "]"
	}
	if result.Kubernetes != "" {
		name += " [Kubernetes " + result.Kubernetes + "]"
	}
	return oneLine(name)
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(text), " ")
}

func goldenChange(update *engine.GoldenUpdate) string {
	if update.Created {
		return "created " + update.File
	}
	return "updated " + update.File
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
