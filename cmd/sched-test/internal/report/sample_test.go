package report

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/schedtest/sched-test/engine"
)

func reportOf(t *testing.T, results ...engine.Result) *Report {
	t.Helper()
	root, err := filepath.Abs(".")
	if err != nil {
		t.Fatal(err)
	}
	rules := []engine.Rule{{Name: "no-budget", Title: "No disruption budget", Reason: "A drain may evict every replica.", Fix: "Add one."}}
	return &Report{Command: Run, Version: "v1.2.3", Root: root, Results: results, Rules: func() []engine.Rule { return rules }}
}

func written(t *testing.T, r *Report, format Format) string {
	t.Helper()
	var out bytes.Buffer
	if err := r.Write(&out, format, false); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func failing(name string, failures ...engine.Finding) engine.Result {
	return engine.Result{File: name + ".yaml", Name: name, Status: engine.Fail, Failures: failures}
}

// sampleReport holds each kind of result and finding.
func sampleReport(t *testing.T) *Report {
	t.Helper()
	noBudget := engine.Finding{Rule: "no-budget", Message: "deployment/web has no budget", File: "deploy/web, v2.yaml", Line: 3, Object: "deployment/web", Fix: "add one"}
	r := reportOf(t,
		engine.Result{
			File: "fits.yaml", Name: "it fits", Status: engine.Pass, Ties: engine.Ties{Exhaustive: true, States: 12, Runs: 3},
			Races:    engine.Races{Level: engine.RacesDeny, Exhaustive: true, States: 12, Runs: 3},
			Warnings: []engine.Finding{noBudget},
		},
		engine.Result{
			File: "large.yaml", Name: "a large cluster", Cluster: "prod", Status: engine.Pass, Ties: engine.Ties{States: 9000, Runs: 800},
			Races:    engine.Races{Level: engine.RacesWarn, States: 900, Runs: 100},
			Warnings: []engine.Finding{noBudget}, Notes: []string{"web-0 preempts batch-3"},
		},
		engine.Result{
			File: "zone loss.yaml", Name: "a zone is lost", Status: engine.Fail,
			Failures: []engine.Finding{
				{
					Message: "expected 2 running, found 1", File: "zone loss.yaml", Line: 14, Column: 9, Step: "outage",
					Why: []string{"web-0 is on n1, which failed", "100% of zone a is down"}, Fix: "spread it: {over: zone}",
					Counterexample: &engine.Counterexample{Picks: []string{"zone a fails"}, Replay: "1.0.2"},
				},
				{Message: "the run differs from its golden file", File: "zone loss.golden", Line: 2, Diff: "@@ -1,2 +1,2 @@\n start\n-web-0 n2\n+web-0 n1\n"},
			},
			Steps: []engine.Step{{
				Name: "outage", Seconds: 300, Events: []string{"web-1 is evicted"}, Requested: map[string]int{"memory": 6, "cpu": 25},
				Nodes: []engine.Node{{Name: "n1", Zone: "a", Failed: true}},
				Pods:  []engine.Pod{{Namespace: "default", Name: "web-0", Node: "n1"}, {Namespace: "default", Name: "web-2", Message: "0/1 nodes are available"}},
			}},
		},
		engine.Result{
			File: "typo.yaml", Name: "typo", Status: engine.Error,
			Failures: []engine.Finding{{Message: `unknown key "runnin"; did you mean "running"?`, File: "typo.yaml", Line: 7, Column: 5, Source: "    runnin: 3"}},
		},
	)
	r.OrphanGoldens = []string{"old.golden"}
	return r
}
