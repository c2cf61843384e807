package engine_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedtest/sched-test/engine"
)

// whyTheyFail has, for each scenario named must-fail-*, what its failure must say.
var whyTheyFail = map[string][]string{
	"any-zone":             {"api: expected at least 3 running, found 2", "the zone picked is c"},
	"bouncing-pod":         {"the cluster never settles", "evicted at once for a NoExecute taint"},
	"daemon-spends-budget": {"found guarded-0 on a", "b is given its pod of daemonset/agent first"},
	"luck":                 {"found db on b-hdd", "ties with a-ssd"},
	"lucky":                {"found db on b-hdd", "ties with a-ssd"},
	"part-of-a-name":       {`because of "lph", but the reason is another`, "web goes to beta"},
	"ready-at-a-like-time": {"expected to run only on first, but found web-1 on second"},
	"start-of-a-name":      {`because of "stay on al", but the reason is another`, "web goes to beta"},
	"surge-under-quota":    {"expected to run only on a, but found agent-b-1 on b", "b is given its pod of daemonset/agent first"},
	"toleration":           {"found trainer on shared", "ties with dedicated-0"},
}

// TestScenarios runs every scenario in the repository. Those named must-fail-* must fail, for the right reason.
func TestScenarios(t *testing.T) {
	t.Parallel()
	for _, s := range append(scenariosIn(t, "../scenarios"), scenariosIn(t, "../testdata")...) {
		t.Run(filepath.ToSlash(strings.TrimPrefix(s.File, "../")), func(t *testing.T) {
			t.Parallel()
			want, why := engine.Pass, []string(nil)
			if name, mustFail := strings.CutPrefix(filepath.Base(s.File), "must-fail-"); mustFail {
				if want, why = engine.Fail, whyTheyFail[strings.TrimSuffix(name, filepath.Ext(name))]; why == nil {
					t.Fatal("add what its failure must say to whyTheyFail")
				}
			}
			if problems := engine.Validate(s, engine.Options{}); problems != nil {
				t.Fatalf("not valid:\n%s", tell(problems))
			}
			runTo(t, want, s, engine.Options{}, why...)
		})
	}
}

var (
	codeBlock = regexp.MustCompile("(?ms)^```\\w+\n(.*?)^```$")
	namedFile = regexp.MustCompile(`^(?:#|//) (\S+\.\w+)\n`)
	whole     = regexp.MustCompile(`(?m)^kind: +"?Scenario`)
)

// TestScenariosInTheManual runs each whole scenario of each page. A block that starts with the comment
// "# PATH" is that file. A scenario may fail only if the page goes on to show what a command says of it.
func TestScenariosInTheManual(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob("../*.md")
	docs, _ := doublestar.FilepathGlob("../docs/**/*.md")
	if len(docs) == 0 {
		t.Fatal("the manual is missing")
	}
	for _, page := range append(pages, docs...) {
		text, folder := read(t, page), t.TempDir()
		var files []string
		for i, block := range codeBlock.FindAllStringSubmatch(text, -1) {
			name := fmt.Sprintf("block-%d.yaml", i+1)
			if named := namedFile.FindStringSubmatch(block[1]); named != nil {
				name = named[1]
			}
			write(t, filepath.Join(folder, name), block[1])
			shown := regexp.MustCompile(`(?m)^\$ sched-test .*` + regexp.QuoteMeta(name)).MatchString(text)
			if whole.MatchString(block[1]) && !shown {
				files = append(files, name)
			}
		}
		for _, name := range slices.Compact(files) {
			t.Run(filepath.Base(page)+"/"+name, func(t *testing.T) {
				runTo(t, engine.Pass, &engine.Scenario{File: filepath.Join(folder, name)}, engine.Options{})
			})
		}
	}
}

// A newcomer's first run is of the examples: each is proved, and what a rule says of one is part of its lesson.
func TestExamplesAreProvedWithNoWarning(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{"basics", "operations", "policies", "ties"} {
		for _, s := range scenariosIn(t, filepath.Join("../scenarios", folder)) {
			result := runTo(t, engine.Pass, s, engine.Options{Ties: engine.TiesProve})
			if len(result.Warnings) > 0 {
				t.Errorf("%s warns:\n%s", s.File, tell(result.Warnings))
			}
			if result.Races.Level != engine.RacesDeny || !result.Races.Exhaustive {
				t.Errorf("%s is not proved with races: deny: %+v", s.File, result.Races)
			}
		}
	}
}

func TestTheMarkedChangesBreakTheExamplesOfTies(t *testing.T) {
	for file, bound := range map[string]string{"rollout-skews-spread.yaml": "1", "scale-down-empties-a-zone.yaml": "3"} {
		text := regexp.MustCompile(`\d}}   # marked`).ReplaceAllString(read(t, filepath.Join("../scenarios/ties", file)), bound+"}}")
		s := &engine.Scenario{File: write(t, filepath.Join(t.TempDir(), file), text)}
		if failures := runTo(t, engine.Fail, s, engine.Options{}).Failures; failures[0].Counterexample == nil {
			t.Errorf("%s fails with no picks to show:\n%s", file, tell(failures))
		}
	}
}
