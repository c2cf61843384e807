package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine"
)

// finding is an engine.Finding with what the formats need to know of its result.
type finding struct {
	engine.Finding
	// status is Error for wrong input, Fail for what did not hold, and Pass for a warning.
	status engine.Status
	// scenario is the title of its result.
	scenario string
	// replay tells how to repeat its counterexample.
	replay string
}

// The rule ids of findings that no Rego rule made.
const (
	ruleInvalidInput = "invalid-input"
	ruleExpectation  = "expectation"
	ruleGoldenFile   = "golden-file"
	ruleOrphanGolden = "orphan-golden"
)

func (r *Report) failuresOf(result engine.Result) []finding {
	return r.wrap(result, result.Failures, result.Status)
}

func (r *Report) warningsOf(result engine.Result) []finding {
	return r.wrap(result, result.Warnings, engine.Pass)
}

func (r *Report) findingsOf(result engine.Result) []finding {
	return append(r.failuresOf(result), r.warningsOf(result)...)
}

func (r *Report) wrap(result engine.Result, findings []engine.Finding, status engine.Status) []finding {
	wrapped := make([]finding, len(findings))
	for i, f := range findings {
		if r.Command != Check {
			f.File = cmp.Or(f.File, result.File)
		}
		wrapped[i] = finding{Finding: f, status: status, scenario: title(result)}
		if f.Counterexample != nil {
			wrapped[i].replay = r.replayCommand(result, f.Counterexample.Replay)
		}
	}
	return wrapped
}

func (r *Report) orphans() []finding {
	var findings []finding
	for _, file := range r.OrphanGoldens {
		findings = append(findings, finding{status: engine.Pass, Finding: engine.Finding{
			Rule:    ruleOrphanGolden,
			File:    file,
			Message: "no scenario compares this golden file",
			Fix:     "rename it after its scenario, or delete it",
		}})
	}
	return findings
}

// warnings lists each warning once, although scenarios that share a manifest repeat its warnings.
func (r *Report) warnings() []finding {
	var all []finding
	seen := repeats{}
	for _, result := range r.Results {
		all = append(all, seen.drop(r.warningsOf(result))...)
	}
	return append(all, r.orphans()...)
}

// repeats remembers the findings that have been shown.
type repeats map[string]bool

func (seen repeats) drop(findings []finding) []finding {
	var fresh []finding
	for _, f := range findings {
		if key := f.headline(); !seen[key] {
			seen[key] = true
			fresh = append(fresh, f)
		}
	}
	return fresh
}

func (r *Report) replayCommand(result engine.Result, token string) string {
	flag := "--replay " + ShellWord(token)
	if r.Command == Check {
		return "add " + flag
	}
	command := "sched-test run " + ShellWord(result.File)
	for _, policy := range r.Options.Policies {
		command += " --policy " + ShellWord(policy)
	}
	for _, repository := range r.Options.Repositories {
		command += " --repo " + ShellWord(repository)
	}
	if r.Options.Destination != "" {
		command += " --destination " + ShellWord(r.Options.Destination)
	}
	return command + " " + flag
}

var needsNoQuotes = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// ShellWord quotes a word of a command that is shown for pasting.
func ShellWord(word string) string {
	if needsNoQuotes.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func (f finding) isWarning() bool { return f.status == engine.Pass }

// level is the word that GitHub and SARIF both use.
func (f finding) level() string {
	if f.isWarning() {
		return "warning"
	}
	return "error"
}

func (f finding) ruleID() string {
	switch {
	case f.Rule != "":
		return f.Rule
	case f.status == engine.Error:
		return ruleInvalidInput
	case f.Diff != "":
		return ruleGoldenFile
	default:
		return ruleExpectation
	}
}

// place is FILE:LINE:COLUMN, or empty for a finding about no file.
func (f finding) place() string {
	if f.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d:%d", f.File, max(f.Line, 1), max(f.Column, 1))
}

// statement is the message, with the rule that made it.
func (f finding) statement() string {
	text := f.Message
	if f.isWarning() {
		text = "warning: " + text
	}
	if f.Rule != "" {
		text += " [" + f.Rule + "]"
	}
	return text
}

func (f finding) headline() string {
	if f.File == "" {
		return f.statement()
	}
	return f.place() + ": " + f.statement()
}

// detail is a labelled group of lines below a finding's headline.
type detail struct {
	Label string
	Lines []string
}

// obviousSteps are the first of a scenario and the last of a rollout: to name them says nothing.
var obviousSteps = []string{"start", "apply the manifests", "finish the hooks"}

func (f finding) details() []detail {
	var details []detail
	add := func(label string, lines ...string) {
		if text := strings.Join(lines, "\n"); text != "" {
			details = append(details, detail{label, strings.Split(text, "\n")})
		}
	}
	if !slices.Contains(obviousSteps, f.Step) {
		add("step", f.Step)
	}
	add("why", f.Why...)
	if f.Counterexample != nil {
		add("picks", f.Counterexample.Picks...)
	}
	add("try", f.Fix)
	add("replay", f.replay)
	return details
}

// explained is the message and its details, for formats that give the place and the rule apart.
func (f finding) explained() string {
	text := f.Message
	for _, d := range f.details() {
		text += "\n" + d.Label + ": " + strings.Join(d.Lines, "\n  ")
	}
	return text
}

// repositoryPath gives a file's path from the root of the repository, or else its absolute path.
func (r *Report) repositoryPath(file string) (path string, inside bool) {
	if absolute, err := filepath.Abs(file); err == nil {
		file = absolute
	}
	if relative, err := filepath.Rel(r.Root, file); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative), true
	}
	return filepath.ToSlash(file), false
}
