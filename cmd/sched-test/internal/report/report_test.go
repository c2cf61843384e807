package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

func TestFormatsMatchTheirSamples(t *testing.T) {
	// The HTML page is mostly style; the tests of its drawing and its escaping cover the rest.
	for _, format := range slices.DeleteFunc(Formats(), func(f Format) bool { return f == HTML }) {
		t.Run(string(format), func(t *testing.T) {
			got, path := written(t, sampleReport(t), format), filepath.Join("testdata", "sample."+string(format))
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(path); err != nil || got != string(want) {
				t.Errorf("differs from %s (%v); if that is meant, run go test -update. Got:\n%s", path, err, got)
			}
		})
	}
}

func TestEveryFormatMarksAPass(t *testing.T) {
	style := regexp.MustCompile(`(?s)<style>.*</style>`)
	for _, format := range Formats() {
		for _, want := range []string{proved, sampled, replayed} {
			r := reportOf(t, engine.Result{File: "a.yaml", Status: engine.Pass, Ties: engine.Ties{Exhaustive: want != sampled}, Races: engine.Races{Exhaustive: want != sampled}})
			if want == replayed {
				r.Options.Replay = "1"
			}
			out := style.ReplaceAllString(written(t, r, format), "")
			for _, word := range []string{proved, sampled, replayed} {
				if strings.Contains(out, word) != (word == want) {
					t.Errorf("%s of a %s pass is wrong about %q:\n%s", format, want, word, out)
				}
			}
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestEveryFormatReportsAFailedWrite(t *testing.T) {
	for _, format := range Formats() {
		if err := sampleReport(t).Write(fullDisk{}, format, false); !errors.Is(err, errFull) {
			t.Errorf("%s gave %v", format, err)
		}
	}
}

func TestColourChangesNoText(t *testing.T) {
	var colored bytes.Buffer
	if err := sampleReport(t).Write(&colored, Text, true); err != nil {
		t.Fatal(err)
	}
	stripped := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(colored.String(), "")
	if stripped == colored.String() || stripped != written(t, sampleReport(t), Text) {
		t.Errorf("got %q", colored.String())
	}
}

func TestAnnotationsPutTheWorstFirst(t *testing.T) {
	broken := failing("broken", engine.Finding{Message: "input"})
	broken.Status = engine.Error
	r := reportOf(t,
		engine.Result{Name: "warned", Status: engine.Pass, Warnings: []engine.Finding{{Message: "warning"}}},
		failing("noisy", engine.Finding{Message: "noisy-1"}, engine.Finding{Message: "noisy-2"}),
		failing("quiet", engine.Finding{Message: "quiet-1"}),
		broken,
	)
	var got []string
	for _, match := range regexp.MustCompile(`(?m)^::.*::(.*)$`).FindAllStringSubmatch(written(t, r, GitHub), -1) {
		got = append(got, match[1])
	}
	if want := []string{"input", "noisy-1", "quiet-1", "noisy-2", "warning"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMarkdownStaysUnderOneMiB(t *testing.T) {
	results := []engine.Result{{Name: "fine", Status: engine.Pass}}
	for i := range 100 {
		results = append(results, failing(fmt.Sprint("failure-", i), engine.Finding{Message: "differs", Diff: strings.Repeat("+é moved\n", 10_000)}))
	}
	out := written(t, reportOf(t, results...), Markdown)
	if len(out) >= 1<<20 || !strings.Contains(out, "The report is cut here") || !strings.Contains(out, "failure-20") {
		t.Errorf("%d bytes, ending in %q", len(out), out[len(out)-200:])
	}
	if strings.Count(out, "\n```")%2 != 0 {
		t.Error("the cut leaves a code block open")
	}
}

func sarifResults(t *testing.T, r *Report) []sarifResult {
	t.Helper()
	var log sarifLog
	if err := json.Unmarshal([]byte(written(t, r, SARIF)), &log); err != nil {
		t.Fatal(err)
	}
	return log.Runs[0].Results
}

func TestFingerprints(t *testing.T) {
	fingerprints := func(findings ...engine.Finding) (prints []string) {
		for _, result := range sarifResults(t, reportOf(t, failing("a", findings...))) {
			prints = append(prints, result.PartialFingerprints["schedTest/v1"])
		}
		return prints
	}
	web := engine.Finding{Rule: "no-budget", Object: "deployment/web", Message: "3 replicas", File: "deploy.yaml", Line: 3}
	moved, api := web, web
	moved.Line, moved.Message, moved.File = 40, "4 replicas", "./deploy.yaml"
	api.Object = "deployment/api"
	before, after := fingerprints(web), fingerprints(api, moved, moved)
	if before[0] != after[1] {
		t.Error("a finding that only moved has a new fingerprint")
	}
	if len(slices.Compact(slices.Sorted(slices.Values(after)))) != 3 {
		t.Errorf("findings share a fingerprint: %q", after)
	}
}

func TestSARIFPathsStartAtTheRepository(t *testing.T) {
	r := reportOf(t, failing("a", engine.Finding{File: "dé ploy/a#1.yaml"}, engine.Finding{File: "../../outside.yaml"}, engine.Finding{File: "<stdin>"}, engine.Finding{}))
	r.Root, r.Command, r.Anchor = filepath.Dir(r.Root), Check, "cluster.yaml"
	results := sarifResults(t, r)
	if got := results[0].Locations[0].Physical.Artifact.URI; got != "report/d%C3%A9%20ploy/a%231.yaml" {
		t.Errorf("inside: %s", got)
	}
	for _, result := range results[1:] {
		if got := result.Locations[0].Physical.Artifact.URI; got != "report/cluster.yaml" {
			t.Errorf("%q is at %s", result.Message.Text, got)
		}
	}
	if got := results[1].Message.Text; !strings.HasPrefix(got, "../../outside.yaml:1:1: ") {
		t.Errorf("the message has lost its place: %s", got)
	}
}

func TestExcerptPointsAtItsColumn(t *testing.T) {
	for _, source := range []string{"X", "\té: X", strings.Repeat("é", 500) + "X", "X" + strings.Repeat("a", 500), strings.Repeat("a", 300) + "X" + strings.Repeat("a", 300)} {
		line, caret := excerpt(source, slices.Index([]rune(source), 'X')+1)
		if runes := []rune(line); len(runes) > excerptWidth || runes[len(caret)-1] != 'X' {
			t.Errorf("got\n%s\n%s", line, caret)
		}
	}
}

func TestASuiteShowsWarningsInFullOnlyWhenVerbose(t *testing.T) {
	suite, verbose, single := sampleReport(t), sampleReport(t), sampleReport(t)
	verbose.Verbose, single.Results = true, single.Results[:1]
	for r, want := range map[*Report]bool{suite: false, verbose: true, single: true} {
		if out := written(t, r, Text); strings.Contains(out, "try: add one") != want || strings.Contains(out, "add --verbose") == want {
			t.Errorf("details wanted: %t. Got:\n%s", want, out)
		}
	}
}
