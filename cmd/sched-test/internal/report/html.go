package report

import (
	_ "embed"
	"html/template"
	"io"
	"slices"

	"github.com/schedtest/sched-test/engine"
)

//go:embed page.html
var pageTemplate string

type htmlPage struct {
	Command   Command
	Version   string
	Status    engine.Status
	Summary   string
	Orphans   []htmlFinding
	Scenarios []htmlScenario
}

type htmlScenario struct {
	Title, File, Word, Certainty, Coverage string
	Status                                 engine.Status
	Open                                   bool
	Warnings                               int
	Findings                               []htmlFinding
	Notes                                  []string
	Golden                                 string
	GoldenDiff                             []diffLine
	Steps                                  []htmlStep
	Charts                                 []chart
	Impact                                 string
	// Drawn says which run the steps are of, where that matters.
	Drawn string
}

type htmlFinding struct {
	Level, Place, Rule, Message, Source, Caret string
	Details                                    []detail
	Diff                                       []diffLine
}

type htmlStep struct {
	Name, Facts  string
	Events       []string
	Open, Failed bool
	drawing
}

// writeHTML writes one page that needs no script and no other file.
func (r *Report) writeHTML(w io.Writer) error {
	parsed, err := template.New("page").Funcs(template.FuncMap{"plural": plural}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	page := htmlPage{Command: r.Command, Version: r.Version, Status: r.Status(), Summary: r.summary(), Orphans: htmlFindings(r.orphans())}
	for _, result := range r.worstFirst() {
		scenario := htmlScenario{
			Title: title(result), File: result.File, Word: r.statusWord(result), Status: result.Status,
			Certainty: r.certainty(result), Coverage: r.coverage(result),
			Open:     result.Status != engine.Pass || len(r.Results) == 1,
			Warnings: len(result.Warnings), Findings: htmlFindings(r.findingsOf(result)),
			Notes: result.Notes,
		}
		if len(result.Unchecked) > 0 {
			scenario.Certainty = "warning"
		}
		drawn, caption := r.runToDraw(result)
		result.Steps, result.Timeline, scenario.Drawn = drawn.Steps, drawn.Timeline, caption
		colors := colors{}
		scenario.Steps, scenario.Impact = htmlSteps(result, colors), impactLine(result.Impact)
		// A check lets time pass only to see whether pods get a node.
		if r.Command != Check {
			scenario.Charts = charts(result, colors)
		}
		if result.Golden != nil {
			scenario.Golden, scenario.GoldenDiff = goldenChange(result.Golden), diffLines(result.Golden.Diff)
		}
		page.Scenarios = append(page.Scenarios, scenario)
	}
	return parsed.Execute(w, page)
}

func htmlFindings(findings []finding) []htmlFinding {
	views := make([]htmlFinding, len(findings))
	for i, f := range findings {
		views[i] = htmlFinding{Level: f.level(), Place: f.place(), Rule: f.Rule, Message: f.Message, Details: f.details(), Diff: diffLines(f.Diff)}
		views[i].Source, views[i].Caret = excerpt(f.Source, f.Column)
	}
	return views
}

// runToDraw prefers a counterexample to the canonical run, in which nothing would look wrong.
func (r *Report) runToDraw(result engine.Result) (drawn engine.Result, caption string) {
	i := slices.IndexFunc(result.Failures, func(f engine.Finding) bool { return f.Counterexample != nil })
	if i < 0 || r.Options.Replay != "" {
		return result, ""
	}
	if r.Replay != nil {
		if again := r.Replay(result, result.Failures[i].Counterexample.Replay); len(again.Steps) > 0 {
			return again, "Below is the run that fails, with the picks above."
		}
	}
	return result, "Below is the canonical run. To draw the one that fails, replay it with --format html."
}

// fewSteps is how many steps are all shown unfolded.
const fewSteps = 4

func htmlSteps(result engine.Result, colors colors) []htmlStep {
	drawings := draw(result.Steps, colors)
	steps := make([]htmlStep, len(result.Steps))
	uses := map[string]int{}
	for _, step := range result.Steps {
		uses[step.Name]++
	}
	for i, step := range result.Steps {
		// A finding has only the name of its step, so of namesakes all are unfolded and none is marked.
		failed := slices.ContainsFunc(result.Failures, func(f engine.Finding) bool { return f.Step == step.Name })
		steps[i] = htmlStep{
			Name: step.Name, Facts: stepFacts(step), Events: step.Events, drawing: drawings[i],
			Failed: failed && uses[step.Name] == 1, Open: failed || len(steps) <= fewSteps || i == len(steps)-1,
		}
	}
	return steps
}
