package report

import (
	"encoding/xml"
	"regexp"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine"
)

// markup means something in each of the formats.
const markup = "MARK <b>&amp;</b> ]]> [link](x) {0} @team | `a` 50%, b: \x1b[2J\x00\xff ##[error]x\r\n::error::x\n ::warning::x\n```\n# MARK"

// markupReport has that text wherever users can put text.
func markupReport(t *testing.T) *Report {
	t.Helper()
	f := engine.Finding{
		Rule: markup, Message: markup, File: markup, Line: 1, Column: 2, Source: markup, Step: markup, Object: markup,
		Why: []string{markup}, Fix: markup, Diff: markup, Counterexample: &engine.Counterexample{Picks: []string{markup}, Replay: markup},
	}
	step := engine.Step{
		Name: markup, Events: []string{markup}, Requested: map[string]int{markup: 1},
		Nodes: []engine.Node{{Name: markup, Zone: markup, Pool: markup}},
		Pods:  []engine.Pod{{Namespace: markup, Name: markup, Workload: markup, Node: markup}, {Name: markup, Message: markup}},
	}
	r := reportOf(t, engine.Result{
		File: markup, Name: markup, Cluster: markup, Status: engine.Fail, Failures: []engine.Finding{f}, Warnings: []engine.Finding{f},
		Notes: []string{markup}, Steps: []engine.Step{step}, Golden: &engine.GoldenUpdate{File: markup, Diff: markup},
	})
	r.OrphanGoldens, r.Verbose = []string{markup}, true
	return r
}

func TestLogsHoldOnlyOurCommands(t *testing.T) {
	annotation := regexp.MustCompile(`^::(error|warning) (\w+=[^:,]*,?)+::`)
	for format, want := range map[Format]int{Text: 0, Markdown: 0, GitHub: 3} {
		out := written(t, markupReport(t), format)
		if strings.ContainsAny(out, "\x1b\x00\r") || strings.Contains(out, "##[") {
			t.Errorf("%s holds a control character or an old-style command: %q", format, out)
		}
		commands := 0
		for line := range strings.Lines(out) {
			if strings.HasPrefix(strings.TrimSpace(line), "::") {
				commands++
				if !annotation.MatchString(line) || !strings.Contains(line, "50%25") {
					t.Errorf("%s: not a well-formed annotation: %q", format, line)
				}
			}
		}
		if commands != want {
			t.Errorf("%s has %d commands, want %d", format, commands, want)
		}
	}
}

func TestMarkdownKeepsUsersTextInCode(t *testing.T) {
	span := regexp.MustCompile("```` .*? ````")
	open := ""
	for line := range strings.Lines(written(t, markupReport(t), Markdown)) {
		marks := regexp.MustCompile("^```+").FindString(strings.TrimLeft(line, " "))
		switch {
		case open != "":
			if len(marks) >= len(open) && strings.TrimSpace(line) == marks {
				open = ""
			}
		case marks != "" && !strings.Contains(line[len(marks):], "`"):
			open = marks
		case strings.Contains(span.ReplaceAllString(line, ""), "MARK"):
			t.Errorf("outside code: %q", line)
		case strings.HasPrefix(line, "|") && strings.Count(line, "|") != 5:
			t.Errorf("not four cells: %q", line)
		}
	}
	if open != "" {
		t.Error("a code block is left open")
	}
}

func TestHTMLKeepsUsersTextAsText(t *testing.T) {
	out := written(t, markupReport(t), HTML)
	if all := strings.Count(out, "MARK "); all < 20 || strings.Contains(out, "<b>&amp;") || strings.Contains(out, "MARK <b>") {
		t.Errorf("%d places:\n%s", all, out)
	}
	if outside := regexp.MustCompile(`<script|<link|src=|href=|url\(|@import`).FindString(out); outside != "" {
		t.Errorf("the page is not self-contained: %s", outside)
	}
}

func TestJUnitKeepsUsersTextAsText(t *testing.T) {
	var suites junitSuites
	if err := xml.Unmarshal([]byte(written(t, markupReport(t), JUnit)), &suites); err != nil {
		t.Fatal(err)
	}
	if got := suites.Suite.Cases[0].Failure.Message; !strings.HasPrefix(got, "MARK <b>&amp;</b> ]]>") {
		t.Errorf("got %q", got)
	}
}

func TestSARIFHasNoLinksOrPlaceholders(t *testing.T) {
	if got := sarifResults(t, markupReport(t))[0].Message.Text; strings.Contains(got, "](") || !strings.Contains(got, "{{0}}") {
		t.Errorf("got %q", got)
	}
}

func TestReplayCommandIsQuotedForAShell(t *testing.T) {
	r := reportOf(t)
	r.Options.Policies = []string{"my rules"}
	got := r.replayCommand(engine.Result{File: "it's $HOME.yaml"}, "1.2")
	if want := `sched-test run 'it'\''s $HOME.yaml' --policy 'my rules' --replay 1.2`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestReplayCommandReadsTheSameSources(t *testing.T) {
	r := reportOf(t)
	r.Options.Repositories, r.Options.Destination = []string{"https://example.com/apps=../apps"}, "prod"
	got := r.replayCommand(engine.Result{File: "a.yaml"}, "t0-1")
	if want := "sched-test run a.yaml --repo https://example.com/apps=../apps --destination prod --replay t0-1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
