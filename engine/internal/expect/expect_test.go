package expect_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/reference"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
	"github.com/schedtest/sched-test/engine/internal/testing/scenariotest"
)

// setting leaves nothing to chance: two pods of web on a, one of db on b, and one of big that fits nowhere.
const setting = `nodes: [{name: a, zone: east, cpu: 4, price: 1}, {name: b, zone: west, cpu: 4, price: 2}]
pods:
- {name: web, replicas: 2, requests: {cpu: 1}, nodeSelector: {kubernetes.io/hostname: a}}
- {name: db, replicas: 1, requests: {cpu: 1}, nodeSelector: {kubernetes.io/hostname: b}}
- {name: big, replicas: 1, requests: {cpu: 8}}
`

const (
	preempt = `apply: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 9},
    {apiVersion: v1, kind: Pod, metadata: {name: vip}, spec: {priorityClassName: high, containers: [{name: c, image: c, resources: {requests: {cpu: 4}}}]}}]`
	stuckRollout = `patch: {deploy/db: {spec: {template: {spec: {nodeSelector: {disk: ssd}}}}}}`
)

// cases each have a step, an expectation that holds after it, one that does not, and how that fails.
var cases = []struct{ step, holds, fails, message string }{
	{"", "pods: web", "pods: big", "big: expected 1 running, found 0"},
	{"", "pods: web, running: 2", "pods: web, running: '>2'", "web: expected more than 2 running, found 2"},
	{"", "pods: big, pending: all", "pods: web, pending: all", "web: expected all 2 pending, found 0"},
	{"", "pods: '*', total: 4", "pods: '*', except: big, total: 4", "* except big: expected 4 in total, found 3"},
	{"", "pods: [web, db], each: workload, running: all", "pods: [web, db], each: workload, running: 2", "deployment/db: expected 2 running, found 1"},
	{"", "pods: web, namespace: default", "pods: web, name: mine, running: 0", "mine: web: expected 0 running, found 2"},
	{"", "pods: nobody, optional: true", "pods: big, optional: true", "big: expected 1 running, found 0"},
	{"", "pods: web, onlyOn: a", "pods: web, onlyOn: b", "web: expected to run only on b, but found web-0 on a, web-1 on a"},
	{"", "pods: db, neverOn: a", "pods: db, neverOn: b", "db: expected to run never on b, but found db-0 on b"},
	{"", "pods: web, spread: {over: zone, maxSkew: 2}", "pods: web, spread: {over: zone, maxSkew: 1, among: '*'}", "web: expected a skew of at most 1 over zone, found 2"},
	{"", "pods: [web, db], spread: {over: zone, minDomains: 2}", "pods: web, spread: {over: zone, minDomains: 2}", "web: expected to run in at least 2 domains of zone, found 1"},
	{"", "pods: web, spread: {over: node, maxPerDomain: 2}", "pods: web, spread: {over: node, maxPerDomain: 1}", "web: expected at most 1 per node, found 2"},
	{"", "pods: web, near: {pods: web}", "pods: db, near: {pods: web, over: zone}", "db: expected each to share a zone with web, but found none beside db-0 on b"},
	{"", "pods: web, apartFrom: {pods: db}", "pods: web, apartFrom: {pods: web}", "web: expected none to share a node with web, but web-0 shares a with web-1"},
	{"", "pods: web, requests: {cpu: 1000m}", "pods: web, requests: {cpu: '<1'}", "web: expected a cpu request of <1, but that of web-0 is 1"},
	{"", "pods: web", "pods: web, recommended: {cpu: 1}", "web: expected a cpu recommendation of 1, but that for deployment/web is missing"},
	{"", "pods: big, because: Insufficient cpu", "pods: big, because: taint", `big: expected to be pending because of "taint", but the reason is another`},
	{"", "pods: web, headroom: 2", "pods: web, headroom: '>=3'", "web: expected room for at least 3 more, found room for 2"},
	{"drain: a", "pods: web, evicted: 2", "pods: web, evicted: 0", "web: expected 0 evicted in this step, found 2"},
	{preempt, "pods: db, preempted: 1", "pods: web, preempted: 1", "web: expected 1 preempted in this step, found 0"},
	{"delete: pod/web-0", "pods: web, minRunning: 1", "pods: web, minRunning: 2", "web: expected at least 2 running throughout this step, but it fell to 1"},
	{"restart: web", "pods: web, maxRunning: 3", "pods: web, maxRunning: 2", "web: expected at most 2 running throughout this step, but it rose to 3"},
	{"remove: a", "nodes: '*', count: 1", "nodes: a, count: 1", "a: expected 1 node, found 0"},
	{"remove: a", "cost: 2", "cost: '<2'", "expected a cost of <2 an hour, found 2"},
	{"restart: web", "blocked: false", "blocked: true", "expected this step to be blocked, but it left no drain or rollout unfinished"},
	{stuckRollout, "blocked: true, because: node affinity/selector", "pods: db", "the rollout of deployment/db is stuck: 0 of 1 pods are updated and available"},
	{"", "violation: some-rule", "violation: some-rule, count: 2", "expected 2 reports from the rule some-rule, found 1"},
}

// evaluate gives the failures and warnings of a scenario's last step.
func evaluate(t *testing.T, step, expectation string) []expect.Failure {
	t.Helper()
	text := "expect: {" + expectation + "}\n"
	if step != "" {
		text = "steps:\n- " + step + "\n  " + text
	}
	program, errs := steps.Compile(scenariotest.Load(t, t.TempDir(), setting+text), nil)
	references := reference.Check(program.Scenario)
	if errs = append(errs, references.Errors...); len(errs) > 0 {
		t.Fatal(errs)
	}
	plan := expect.NewPlan(program.Scenario, references.Absent)
	w := program.Start(sim.Options{Watcher: plan.Watcher()})
	for w.RunStep(choice.First{}) {
		if w.Broken() {
			t.Fatal(w.Errors, w.Loop)
		}
	}
	reports := []expect.Report{{Rule: "some-rule", Message: "it is so"}}
	failures := plan.Failures(w, reports)
	if fails := slices.ContainsFunc(failures, func(f expect.Failure) bool { return !f.Idle }); plan.Holds(w, reports) == fails {
		t.Errorf("the search and the report disagree on {%s}: %+v", expectation, failures)
	}
	return failures
}

func TestEachExpectationHoldsAndFails(t *testing.T) {
	for _, c := range cases {
		t.Run(c.fails, func(t *testing.T) {
			if failures := evaluate(t, c.step, c.holds); len(failures) > 0 {
				t.Errorf("{%s} gives %+v", c.holds, failures)
			}
			if failures := evaluate(t, c.step, c.fails); len(failures) != 1 || failures[0].Message != c.message {
				t.Errorf("got %+v\nwant one failure: %s", failures, c.message)
			}
		})
	}
}

// A key that the schema allows and no check reads would pass in silence.
func TestEveryKeyOfTheSchemaHasACase(t *testing.T) {
	for _, key := range scenariotest.SchemaKeys(t, `Expectation$`) {
		if !strings.Contains(fmt.Sprint(cases), key+": ") {
			t.Errorf("no case has the key %s", key)
		}
	}
}

func TestAFailureIsAtTheKeyThatFails(t *testing.T) {
	failures := evaluate(t, "", "pods: web, running: 2, onlyOn: b")
	if len(failures) != 1 || failures[0].Pos.Column != len("expect: {pods: web, running: 2, o") || failures[0].Object != "deployment/web" {
		t.Errorf("got %+v", failures)
	}
}

func TestACheckWithNoPodToJudgeWarns(t *testing.T) {
	for _, c := range []struct{ step, expectation, message string }{
		{"scale: {web: 0}", "pods: web, running: 0, onlyOn: b", "web: onlyOn judges no pod, since there is none"},
		{"", "pods: web, spread: {over: zone, maxSkew: 0, among: b}", "web: this spread counts no pod, since all run outside the domains that count for maxSkew"},
	} {
		if got := evaluate(t, c.step, c.expectation); len(got) != 1 || !got[0].Idle || got[0].Message != c.message {
			t.Errorf("got %+v\nwant the warning: %s", got, c.message)
		}
	}
}
