package search

import (
	"fmt"
	"testing"
)

// In each scenario one early pick among 40 breaks it, and a crowd of other ties follows.
func TestTheDirectedSearchFindsARareTieInItsFirstRuns(t *testing.T) {
	t.Parallel()
	const pool = "nodes: {name: node, count: 40, cpu: 64}\npods:\n"
	crowd := ""
	for i := range 10 {
		crowd += fmt.Sprintf("  - {name: w%d, replicas: 3}\n", i)
	}
	for name, scenario := range map[string]string{
		"neverOn":   "  - {name: web}\n" + crowd + "expect: {pods: web, neverOn: node-17}",
		"apartFrom": "  - {name: db, nodeName: node-17}\n  - {name: web}\n" + crowd + "expect: {pods: web, apartFrom: {pods: db}}",
		"spread":    "  - {name: db, labels: {tier: x}, nodeName: node-17}\n  - {name: web, labels: {tier: x}}\n" + crowd + "expect: {pods: tier=x, spread: {over: node, maxPerDomain: 1}}",
		"a loss":    "  - {name: web}\n" + crowd + "steps: {remove: node-17, expect: {pods: web}}",
		"scarce room": "  - {name: any, requests: {cpu: 60}}\n" + crowd +
			"steps: {pods: {name: web, requests: {cpu: 60}, nodeSelector: {HOST: node-17}}, expect: {pods: web}}",
	} {
		t.Run(name, func(t *testing.T) {
			r := newSubject(t, t.TempDir(), expand(pool+scenario))
			if !r.canonicalHolds() {
				t.Fatal("the canonical run breaks")
			}
			e := newExplorer(t.Context(), r.start(), r.breaks, Options{})
			e.guide = r.plan
			if e.searchDirected(unbounded); !e.found || e.states > 2 {
				t.Errorf("found: %v, after %d states", e.found, e.states)
			}
		})
	}
}

func TestTheDirectedSearchGathersPodsInADomainThatIsLost(t *testing.T) {
	t.Parallel()
	scenario := "steps: {fail: {any: rack}, expect: {pods: 'broker*', running: '>=1'}}\nnodes:\n"
	for i := range 30 {
		scenario += fmt.Sprintf("  - {name: n%02d, labels: {rack: r%d}}\n", i, i%4)
	}
	scenario += "pods:\n"
	for i := range 7 {
		scenario += fmt.Sprintf("  - {name: broker%d, requests: {cpu: 1}}\n", i)
	}
	r := newSubject(t, t.TempDir(), scenario)
	e := newExplorer(t.Context(), r.start(), r.breaks, Options{})
	e.guide = r.plan
	if e.searchDirected(unbounded); !e.found || e.states != 2 {
		t.Errorf("found: %v, after %d states", e.found, e.states)
	}
}

func (r subject) canonicalHolds() bool {
	for o := range r.canonicalVerdicts() {
		if !o.holds {
			return false
		}
	}
	return true
}
