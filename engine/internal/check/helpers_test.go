package check

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/runner"
)

type checkCase struct {
	name string
	// The files' contents. An empty one is left out.
	cluster, manifests, baseCluster, base, policy string
	Request
	want runner.Status
	// says are in the report, and omits is not.
	says  []string
	omits string
}

func write(t testing.TB, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func (c checkCase) save(t testing.TB) (Request, runner.Options) {
	folder := t.TempDir()
	saved := func(name, text string) []string {
		if text == "" {
			return nil
		}
		return []string{write(t, folder+"/"+name, text)}
	}
	change := c.Request
	change.Cluster, change.Manifests = saved("cluster.yaml", c.cluster), saved("manifests.yaml", c.manifests)
	change.BaseCluster, change.Base = saved("before/cluster.yml", c.baseCluster), saved("before/base.yaml", c.base)
	return change, runner.Options{Policies: saved("policy.rego", c.policy)}
}

func checkReport(result runner.Result) string {
	var report strings.Builder
	for _, f := range append(result.Failures, result.Warnings...) {
		fmt.Fprintf(&report, "%s:%d: %s [%s] %q\n", f.File, f.Line, f.Message, cmp.Or(f.Rule, "-"), f.Why)
	}
	for _, f := range result.Unchecked {
		fmt.Fprintf(&report, "unchecked: %s\n", f.Object)
	}
	if result.Vacuous {
		report.WriteString("vacuous\n")
	}
	return report.String() + strings.Join(result.Notes, "\n")
}

func runCases(t *testing.T, cases []checkCase) {
	t.Parallel()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			change, options := c.save(t)
			result := Run(t.Context(), change, options)
			report := strings.ReplaceAll(checkReport(result), strings.TrimSuffix(change.Cluster[0], "cluster.yaml"), "")
			sound := result.Status == c.want && (c.omits == "" || !strings.Contains(report, c.omits))
			for _, text := range c.says {
				sound = sound && strings.Contains(report, text)
			}
			if !sound {
				t.Errorf("want %s with %q, got %s:\n%s", c.want, c.says, result.Status, report)
			}
			if len(result.Failures) > 0 && result.Failures[0].Counterexample != nil {
				options.Replay = result.Failures[0].Counterexample.Replay
				if again := Run(t.Context(), change, options); again.Status != runner.Fail {
					t.Errorf("its replay gives %s:\n%s", again.Status, checkReport(again))
				}
			}
		})
	}
}
