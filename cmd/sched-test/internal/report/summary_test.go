package report

import (
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine"
)

func TestEveryFormatSaysWhatWasNotChecked(t *testing.T) {
	unchecked := []engine.Finding{{Object: "broker/a", Message: "one part"}, {Object: "broker/a", Message: "another"}, {Object: "broker/b"}}
	r := reportOf(t, engine.Result{Name: "check", Status: engine.Pass, Ties: engine.Ties{Exhaustive: true, States: 1}, Races: engine.Races{Exhaustive: true}, Unchecked: unchecked})
	for _, format := range []Format{Text, JUnit, GitHub, Markdown, HTML} {
		if got := written(t, r, format); !strings.Contains(got, "proved, 1 state; 2 not checked") {
			t.Errorf("%s:\n%s", format, got)
		}
	}
}

func TestAVacuousPassIsNotProved(t *testing.T) {
	r := reportOf(t, engine.Result{Name: "check", Status: engine.Pass, Ties: engine.Ties{Exhaustive: true, States: 1}, Races: engine.Races{Exhaustive: true}, Vacuous: true})
	for _, format := range []Format{Text, JSON, JUnit, GitHub, SARIF, Markdown} {
		if got := written(t, r, format); strings.Contains(got, proved) {
			t.Errorf("%s:\n%s", format, got)
		}
	}
}

func TestImpactLine(t *testing.T) {
	for want, impact := range map[string]engine.Impact{
		"pods +0, requested CPU +0, requested memory +0, nodes +0":          {},
		"pods +2, requested CPU +10, requested memory +1.5Gi, nodes +0":     {Pods: 2, MilliCPU: 10_000, Memory: 3 << 29},
		"CPU -0.25, requested memory -100Mi, nodes -1, cost -70.08 a month": {MilliCPU: -250, Memory: -100 << 20, Nodes: -1, CostPerMonth: new(-70.08)},
		"nodes +1, cost +1200.00 a month (estimated)":                       {Nodes: 1, CostPerMonth: new(1200.0), Estimated: true},
	} {
		if got := impactLine(&impact); !strings.HasSuffix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestImpactsAreToldApartOnlyIfVersionsDiffer(t *testing.T) {
	on := func(version string, pods int) engine.Result {
		return engine.Result{Name: "check", Status: engine.Pass, Kubernetes: version, Impact: &engine.Impact{Pods: pods}}
	}
	for _, format := range []Format{Text, Markdown} {
		if got := written(t, reportOf(t, on("1.33", 2), on("1.34", 2)), format); strings.Count(got, "impact:") != 1 || !strings.Contains(got, "nodes +0\n") {
			t.Errorf("%s:\n%s", format, got)
		}
		if got := written(t, reportOf(t, on("1.33", 2), on("1.34", 3)), format); strings.Count(got, "impact:") != 2 || !strings.Contains(got, "nodes +0 [Kubernetes 1.34]\n") {
			t.Errorf("%s:\n%s", format, got)
		}
	}
}

func TestACheckOnSeveralVersionsKeepsTheFixesOfWarnings(t *testing.T) {
	r := reportOf(t, engine.Result{Warnings: []engine.Finding{{Message: "dropped", Fix: "leave it out"}}}, engine.Result{})
	r.Command = Check
	if got := written(t, r, Text); !strings.Contains(got, "try: leave it out") {
		t.Error(got)
	}
}
