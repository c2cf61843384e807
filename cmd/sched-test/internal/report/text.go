package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine"
)

// recapAbove is the number of results past which failures may have scrolled out of sight.
const recapAbove = 10

func (r *Report) writeText(w io.Writer, colored bool) error {
	p := &printer{colored: colored}
	seen := repeats{}
	spaced, shortened := true, false
	for _, result := range r.Results {
		warnings := seen.drop(r.warningsOf(result))
		// In a suite, the details of warnings would bury the failures.
		if len(r.Results) > 1 && !r.Verbose && r.Command != Check {
			for i, f := range warnings {
				shortened = shortened || len(f.details()) > 0
				warnings[i].Step, warnings[i].Why, warnings[i].Fix = "", nil, ""
			}
		}
		body := &printer{colored: colored}
		r.printBody(body, result, warnings)
		if body.Len() > 0 && !spaced {
			p.line()
		}
		r.printHeading(p, result)
		if spaced = body.Len() > 0; spaced {
			p.WriteString(body.String())
			p.line()
		}
	}
	if !spaced {
		p.line()
	}
	for _, orphan := range r.orphans() {
		p.finding(orphan)
		p.line()
	}
	if shortened {
		p.line(faint("To see the causes and fixes of warnings, run one scenario or add --verbose."))
	}
	if len(r.Results) > recapAbove {
		for _, result := range r.Results {
			if result.Status != engine.Pass {
				r.printHeading(p, result)
			}
		}
	}
	for _, line := range r.impactLines() {
		p.line(plain(line))
	}
	p.line(statusSpan(r.Status(), r.summary()))
	return p.flush(w)
}

func statusSpan(status engine.Status, text string) span {
	if status == engine.Pass {
		return green(text)
	}
	return red(text)
}

func (r *Report) statusWord(result engine.Result) string {
	if result.Status == engine.Pass && r.Command == Validate {
		return "VALID"
	}
	return strings.ToUpper(string(result.Status))
}

func (r *Report) printHeading(p *printer, result engine.Result) {
	spans := []span{statusSpan(result.Status, fmt.Sprintf("%-6s", r.statusWord(result))), bold(title(result))}
	if result.File != "" && result.File != title(result) {
		spans = append(spans, faint("  "+result.File))
	}
	switch coverage := r.coverage(result); {
	case r.certainty(result) == proved && len(result.Unchecked) == 0:
		spans = append(spans, green("  ("+coverage+")"))
	case coverage != "":
		spans = append(spans, yellow("  ("+coverage+")"))
	}
	p.line(spans...)
}

func (r *Report) printBody(p *printer, result engine.Result, warnings []finding) {
	for _, f := range append(r.failuresOf(result), warnings...) {
		p.finding(f)
	}
	for _, note := range result.Notes {
		p.line(cyan("note: "), plain(note))
	}
	if r.Verbose {
		for i, step := range result.Steps {
			p.step(i, step)
		}
	}
	if update := result.Golden; update != nil {
		p.line(plain(indent), cyan(goldenChange(update)))
		if !update.Created {
			p.diff(update.Diff)
		}
	}
}

const indent = "      "

// finding starts at the margin, where editors and terminals look for FILE:LINE:COLUMN.
func (p *printer) finding(f finding) {
	statement := red(f.statement())
	if f.isWarning() {
		statement = yellow(f.statement())
	}
	if f.File == "" {
		p.line(statement)
	} else {
		p.line(bold(f.place()+": "), statement)
	}
	if f.Source != "" {
		line, caret := excerpt(f.Source, f.Column)
		p.line(faint(fmt.Sprintf("%5d | ", f.Line)), plain(line))
		if caret != "" {
			p.line(faint(indent+"| "), red(caret))
		}
	}
	for _, d := range f.details() {
		p.detail(d)
	}
	p.diff(f.Diff)
}

// excerptWidth keeps the excerpt of a JSON file on one line readable.
const excerptWidth = 120

// excerpt gives the part of a line around a column, and a line that points at that column.
func excerpt(source string, column int) (line, caret string) {
	runes := []rune(strings.ReplaceAll(strings.TrimRight(source, "\r\n"), "\t", " "))
	at := min(max(column-1, 0), len(runes))
	from := max(min(at-excerptWidth/2, len(runes)-excerptWidth), 0)
	to := min(from+excerptWidth, len(runes))
	if from > 0 {
		runes[from] = '…'
	}
	if to < len(runes) {
		runes[to-1] = '…'
	}
	if column > 0 {
		caret = strings.Repeat(" ", at-from) + "^"
	}
	return string(runes[from:to]), caret
}

func (p *printer) detail(d detail) {
	label := d.Label + ": "
	for _, line := range d.Lines {
		p.line(plain(indent), cyan(label), plain(line))
		label = strings.Repeat(" ", len(label))
	}
}

// diff is not indented, so that it stays a unified diff for other programs.
func (p *printer) diff(diff string) {
	for _, line := range diffLines(diff) {
		p.line(diffStyles[line.Kind](line.Text))
	}
}

var diffStyles = map[string]func(string) span{"added": green, "removed": red, "hunk": cyan, "context": plain}

type diffLine struct{ Kind, Text string }

func diffLines(diff string) []diffLine {
	var lines []diffLine
	for line := range strings.Lines(diff) {
		kind := "context"
		switch line[0] {
		case '+':
			kind = "added"
		case '-':
			kind = "removed"
		case '@':
			kind = "hunk"
		}
		lines = append(lines, diffLine{kind, strings.TrimRight(line, "\r\n")})
	}
	return lines
}

func (p *printer) step(index int, step engine.Step) {
	p.line(plain(indent), cyan(fmt.Sprintf("step %d: ", index)), plain(step.Name), faint("  "+stepFacts(step)))
	for _, event := range step.Events {
		p.line(plain(indent + "  " + event))
	}
	for _, pod := range step.Pods {
		if pod.Node == "" {
			p.line(plain(indent+"  "), yellow(podName(pod)+" is pending: "), plain(pod.Message))
		}
	}
}

func podName(pod engine.Pod) string { return pod.Namespace + "/" + pod.Name }

// stepFacts sums a step up: its time, its size and how full the cluster is.
func stepFacts(step engine.Step) string {
	running, pending := 0, 0
	for _, pod := range step.Pods {
		if pod.Running {
			running++
		} else if pod.Node == "" {
			pending++
		}
	}
	facts := fmt.Sprintf("at %s: %s, %d running, %d pending", step.Elapsed(), plural(len(step.Nodes), "node"), running, pending)
	var shares []string
	for _, resource := range slices.Sorted(maps.Keys(step.Requested)) {
		shares = append(shares, fmt.Sprintf("%s %d%%", resource, step.Requested[resource]))
	}
	if len(shares) > 0 {
		facts += "; requested " + strings.Join(shares, ", ")
	}
	return facts
}

// InputErrors writes errors in the input that stopped a command, each with its line.
func InputErrors(w io.Writer, findings []engine.Finding, colored bool) error {
	p := &printer{colored: colored}
	for _, f := range findings {
		p.finding(finding{Finding: f, status: engine.Error})
	}
	return p.flush(w)
}
