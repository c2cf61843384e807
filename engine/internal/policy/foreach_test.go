package policy

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/policy/input"
)

func forEach(metadata, text string) files {
	return files{"p.rego": "# METADATA\n# custom:\n#   " + strings.ReplaceAll(metadata, "\n", "\n#   ") + "\n" + ruleHeader + text}
}

const threeWorkloads = twoPods + `
  - {name: api, replicas: 2, requests: {cpu: 100m}}
  - {name: big, replicas: 1, requests: {cpu: 3}}
`

func TestARuleRunsForEachThingThatItNames(t *testing.T) {
	play(t, threeWorkloads, forEach("for_each: [node, workload]", `
warn contains sprintf("%d run", [input.workload.running])
warn contains sprintf("has %s beside %d pods", [input.node.object.metadata.labels.disk, count(input.pods)])
`), Options{}).want(t, "my-rule",
		"start: deployment/web: 2 run", "start: deployment/api: 2 run", "start: deployment/big: 1 run", "start: node/n1: has ssd beside 5 pods")
}

func TestAPartOfTheInputIsTheSameAloneAndWithinItsParent(t *testing.T) {
	play(t, threeWorkloads, forEach("for_each: workload", `
warn contains "differs" if {
	w := input.workload
	[w.running, w.pod.spec.containers, w.containers] != [input.workload.running, input.workload.pod.spec.containers, input.workload.containers]
}
warn contains cpu if { w := input.workload; cpu := w.pod.spec.containers[0].resources.requests.cpu }
`), Options{}).want(t, "my-rule", "start: deployment/api: 100m", "start: deployment/big: 3")
}

func TestResultsAreSharedOnlyWhereTheSameValuesWereRead(t *testing.T) {
	p := play(t, threeWorkloads+"steps: {name: shrink, scale: {deployment/api: 1}}",
		forEach("for_each: workload", `warn contains input.workload.name if input.workload.replicas == 1`), Options{})
	p.want(t, "my-rule", "start: deployment/big: big", "shrink: deployment/api: api")
	// One result serves every workload of two replicas. The other two read a name.
	if added := p.rules.set.rules[0].code().warn.results.size + 1; added != 3 {
		t.Errorf("six tasks took %d evaluations, want 3", added)
	}
}

func TestAProbeRunsOnlyIfItIsRead(t *testing.T) {
	work := func(condition string) int64 {
		p := play(t, threeWorkloads, forEach("for_each: workload", `deny contains "stuck" if { `+condition+`; input.what_if.rollout.fails }`), Options{})
		p.want(t, "my-rule", "start: deployment/big: stuck")
		return p.rules.Work()
	}
	if one, all := work("input.workload.replicas == 1"), work("input.workload.replicas >= 1"); all < 2*one {
		t.Errorf("one probe costs %d and three cost %d", one, all)
	}
}

func TestAProbeThatHasNotRunMakesNoFinding(t *testing.T) {
	play(t, threeWorkloads, forEach("for_each: workload", `warn contains "fine" if not input.what_if.rollout.fails`), Options{}).
		want(t, "my-rule", "start: deployment/web: fine", "start: deployment/api: fine")
}

func TestMistakesInARuleWithForEach(t *testing.T) {
	for _, c := range []struct{ metadata, condition, want string }{
		{"for_each: workloads", "true", `did you mean "workload"?`},
		{"for_each: workload", "input.hpa.name", `input has no "hpa"`},
		{"fix: none", "input.workload.name", "it comes with for_each"},
		{"for_each: workload", "input.workload.runing", `there is no fact "runing" here; did you mean "running"?`}, //nolint:misspell // the typo is the test
		{"for_each: workload", "{ some c in input.workload.containers; c.image }", `there is no fact "image" here, only name, requested`},
		{"for_each: workload", "input.workload.spec.nodename", `did you mean "nodeName"?`},
		{"for_each: workload\nneeds: workload.onlynode", "true", `needs: there is no fact "onlynode"`},
		{"for_each: workload\nneeds: hpa.spec", "true", `needs: input has no "hpa"`},
		{"for_each: workload", "count(input) > 0", "must name the key of input"},
		{"for_each: workload", `input.step with input.step as "x"`, "cannot replace a part of input"},
		{"for_each: workload", "to_number(input.workload.name)", "failed: to_number"},
	} {
		errs := play(t, threeWorkloads, forEach(c.metadata, `deny contains "x" if `+c.condition), Options{}).errs
		wantError(t, errs[:min(1, len(errs))], c.want)
	}
}

func TestEveryFactIsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/reference/rule-input.md")
	if err != nil {
		t.Fatal(err)
	}
	var check func(path string, of reflect.Type)
	check = func(path string, of reflect.Type) {
		if of != nil && of.Kind() == reflect.Slice {
			of = of.Elem()
		}
		if of == nil || of.PkgPath() != input.Type.PkgPath() {
			return
		}
		fields, _ := input.Fields(of)
		for name, field := range fields {
			if !regexp.MustCompile("[`.]" + name + "`").Match(manual) {
				t.Errorf("%s.%s is not in the manual", path, name)
			}
			check(path+"."+name, field)
		}
	}
	check("input", input.Type)
}
