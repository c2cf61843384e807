package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/format"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
)

type files map[string]string

func (f files) write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// played is a canonical run. Its errors are those of the policies and of the Evaluator.
type played struct {
	rules *Evaluator
	world *sim.World
	found []Violation
	errs  diag.List
}

// play runs a scenario, given without its first two lines, beside other files.
func play(t testing.TB, body string, beside files, options Options) played {
	t.Helper()
	all := files{"case.yaml": "apiVersion: sched-test/v1\nkind: Scenario\n" + strings.TrimPrefix(body, "\n")}
	for name, content := range beside {
		all[name] = content
	}
	scenarios, errs := format.Load(filepath.Join(all.write(t), "case.yaml"))
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	set, errs := Load(scenarios[0].Policies)
	if len(errs) > 0 {
		return played{errs: errs}
	}
	program, errs := steps.Compile(scenarios[0], set.Plugins(), set.Expanders()...)
	if len(errs) > 0 {
		return played{errs: errs}
	}
	p := played{world: program.Start(sim.Options{})}
	p.rules, p.errs = set.NewEvaluator(program, options)
	for len(p.errs) == 0 && p.world.RunStep(choice.First{}) {
		if p.errs = p.world.Errors; len(p.errs) == 0 {
			var found []Violation
			found, p.errs = p.rules.Evaluate(t.Context(), p.world)
			p.found = append(p.found, found...)
		}
	}
	return p
}

// want compares what one rule said, less what it had said at an earlier step.
func (p played) want(t *testing.T, rule string, want ...string) {
	t.Helper()
	if len(p.errs) > 0 {
		t.Fatal(p.errs)
	}
	var got []string
	for _, v := range withoutRepeats(p.found) {
		if v.Rule == rule {
			got = append(got, fmt.Sprintf("%s: %s: %s", v.Step, v.Object, v.Message))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s said\n\t%s\nwant\n\t%s", rule, strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func wantError(t *testing.T, errs diag.List, want string) {
	t.Helper()
	if len(errs) != 1 || !strings.Contains(errs[0].Error(), want) {
		t.Errorf("got the errors\n%s\nwant one with %q", errs, want)
	}
}
