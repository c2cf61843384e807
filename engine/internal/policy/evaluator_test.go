package policy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/policy/term"
)

const twoPods = `
policies: p.rego
nodes: {name: n1, labels: {disk: ssd}}
pods:
  - {name: web, replicas: 2}
`

const eachPod = `contains {"msg": sprintf("on %s", [pod.spec.nodeName]), "object": pod} if some pod in input.pods`

func myRule(text string) files { return files{"p.rego": ruleHeader + text} }

func TestRulesSeeTheClusterAfterEachStep(t *testing.T) {
	play(t, twoPods+`
  - {name: big, namespace: shop, requests: {cpu: 100}}
manifests: {apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {size: 3}}
steps: {name: grow, scale: {deployment/web: 3}}`, myRule(`
warn contains sprintf("%s has %s", [name, node.metadata.labels.disk]) if some name, node in input.nodes
warn contains sprintf("%s/%s waits", [p.metadata.namespace, p.metadata.name]) if { some p in input.pods; not p.spec.nodeName }
warn contains {"msg": sprintf("%d at %s", [o.spec.replicas, input.step]), "object": o} if some o in input.objects
warn contains {"msg": sprintf("size %d in %s", [o.spec.size, o.metadata.namespace]), "object": o} if some o in input.objects
`), Options{}).want(t, "my-rule",
		"start: : n1 has ssd", "start: : shop/big waits",
		"start: deployment/web: 2 at start", "start: widget/w: size 3 in default", "grow: deployment/web: 3 at grow")
}

func TestPodsOfOneTemplateKeepTheirOwnNamesAndNodes(t *testing.T) {
	play(t, "policies: p.rego\nnodes: {name: n, count: 2}\npods: {name: web, replicas: 2}", myRule("deny "+eachPod), Options{}).
		want(t, "my-rule", "start: pod/web-0: on n-0", "start: pod/web-1: on n-1")
}

func TestAFindingPointsAtItsObjectOrItsRule(t *testing.T) {
	p := play(t, twoPods, myRule("warn contains \"plain\"\ndeny "+eachPod), Options{})
	var got []string
	for _, v := range p.found {
		if !v.Builtin {
			got = append(got, fmt.Sprintf("%s:%d", v.Pos().File[len(v.Pos().File)-4:], v.Pos().Line))
		}
	}
	if want := []string{"yaml:6", "yaml:6", "rego:3"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLevels(t *testing.T) {
	for level, want := range map[string]string{
		"": "a:true b:false", "my-rule: deny": "a:true b:true", "my-rule: warn": "a:false b:false", `my-rule: "off"`: "",
	} {
		p := play(t, twoPods+"rules: {"+level+"}", myRule("deny contains \"a\"\nwarn contains \"b\""), Options{})
		var got []string
		for _, v := range p.found {
			if !v.Builtin {
				got = append(got, fmt.Sprintf("%s:%t", v.Message, v.Deny))
			} else if v.Deny {
				t.Errorf("%s denies unasked", v.Rule)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("with {%s} got %v, want %s", level, got, want)
		}
	}
}

func TestDecideAppliesOnlyWhatCanChangeTheVerdict(t *testing.T) {
	for more, want := range map[string][]string{
		"":                                        nil,
		"rules: {missing-requests: deny}":         {"missing-requests"},
		"expect: {violation: my-rule}":            {"my-rule"},
		"expect: {violation: missing-budget}":     {"missing-budget"},
		"rules: {my-rule: deny, node-name: deny}": {"my-rule"},
	} {
		p := play(t, twoPods+more, myRule(`warn contains "b"`), Options{})
		found, errs := p.rules.Decide(t.Context(), p.world)
		var got []string
		for _, v := range found {
			got = append(got, v.Rule)
		}
		if len(errs) > 0 || !slices.Equal(got, want) {
			t.Errorf("with %q got %v and %v, want %v", more, got, errs, want)
		}
	}
}

func TestUnknownRuleNames(t *testing.T) {
	for more, want := range map[string]string{
		"rules: {my_rule: deny}":          `no built-in rule or policy is named "my_rule"; did you mean "my-rule"?`,
		"expect: {violation: unsimulted}": `case.yaml:7:10: no built-in rule or policy is named "unsimulted"`,
		"rules: {my-rule: \"off\"}\nsteps: {wait: 1s, expect: {violation: my-rule, count: 0}}": "is off in `rules`",
	} {
		wantError(t, play(t, twoPods+more, myRule(`warn contains "b"`), Options{}).errs, want)
	}
}

func TestAUsersRuleReplacesTheBuiltInOfItsName(t *testing.T) {
	play(t, twoPods, files{"p.rego": "package schedtest.rules.missing_requests\nwarn contains \"mine\""}, Options{}).
		want(t, "missing-requests", "start: : mine")
}

func TestIgnoreAnnotation(t *testing.T) {
	p := play(t, twoPods+`
  - {name: exempt, replicas: 2, annotations: {sched-test/ignore: "missing-requests, my-rule"}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: owner, annotations: {sched-test/ignore: "my-rule,missing-requests"}}
spec:
  selector: {matchLabels: {app: owner}}
  template: {metadata: {labels: {app: owner}}, spec: {containers: [{name: c, image: i}]}}`, myRule("deny "+eachPod), Options{})
	p.want(t, "my-rule", "start: pod/web-0: on n1", "start: pod/web-1: on n1")
	p.want(t, "missing-requests", "start: deployment/web: requests no cpu and no memory")
}

func TestNamesMatter(t *testing.T) {
	const blind = "# METADATA\n# custom:\n#   blind_to_names: true\n"
	for _, c := range []struct {
		policy, more string
		want         bool
	}{
		{ruleHeader + `deny contains "x"`, "", true},
		{blind + ruleHeader + `deny contains "x"`, "", false},
		{ruleHeader + `deny contains "x"`, "rules: {my-rule: warn}", false},
		{ruleHeader + `warn contains "x"`, "", false},
		{ruleHeader + `warn contains "x"`, "steps: {wait: 1s, expect: {violation: my-rule}}", true},
		{pluginHeader + "score := 1", "", false},
		{pluginHeader + "score := 1", profile, true},
		{blind + pluginHeader + "score := 1", profile, false},
	} {
		if got := play(t, twoPods+c.more, files{"p.rego": c.policy}, Options{}).rules.NamesMatter(); got != c.want {
			t.Errorf("got %t for\n%s\n%s", got, c.policy, c.more)
		}
	}
}

func TestRulesThatCannotBeEvaluated(t *testing.T) {
	for text, want := range map[string]string{
		`deny := true`:                                       "p.rego:3:1: schedtest.rules.my_rule.deny must be a set",
		`deny["x"] if true`:                                  "must be a set",
		`deny contains {"message": "x"}`:                     "must hold messages",
		`deny contains "x" if to_number(input.step)`:         "p.rego:3:22: schedtest.rules.my_rule.deny failed: to_number",
		`deny contains "x" if count(numbers.range(1, 1e12))`: "over the limit",
	} {
		wantError(t, play(t, twoPods, myRule(text), Options{}).errs, want)
	}
}

func TestEvaluationIsBoundedInSteps(t *testing.T) {
	for _, body := range []string{
		`{ some a in numbers.range(1, 99); some b in numbers.range(1, 99); a + b < 0 }`,
		`{ s := concat("0123456789", [sprintf("%d", [n]) | some n in numbers.range(1, 99)]); replace(replace(s, "", s), "", s) }`,
		`count(numbers.range_step(1, 1e12, 2))`,
		`count(net.cidr_expand("10.0.0.0/12"))`,
	} {
		set, errs := load(t, myRule(`deny contains "x" if `+body))
		if len(errs) > 0 {
			t.Fatal(errs)
		}
		if _, _, err := set.rules[0].code().deny.evaluateGuarded(t.Context(), term.FromJSON([]byte("{}")), 5000); err == nil || !strings.Contains(err.Message, "limit of 5000 evaluation steps") {
			t.Errorf("%s gave %v", body, err)
		}
	}
}

func TestOnlyUnderTest(t *testing.T) {
	p := play(t, "cluster: live.yaml\npolicies: p.rego\npods: {name: new}", files{
		"p.rego": ruleHeader + "warn " + eachPod,
		"live.yaml": `{apiVersion: sched-test/v1, kind: Cluster, nodes: {name: n1}, pods: {name: old},
  manifests: {apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: spot}}}`,
	}, Options{OnlyUnderTest: true})
	p.want(t, "my-rule", "start: pod/new: on n1")
	p.want(t, "missing-requests", "start: pod/new: requests no cpu and no memory")
	p.want(t, "unsimulated")
	if want := []string{"the cluster holds what is not simulated: nodepool/spot"}; !slices.Equal(p.rules.Notes(), want) {
		t.Errorf("the notes are %q", p.rules.Notes())
	}
}

func TestWorkGrowsWithTheRule(t *testing.T) {
	work := func(items int) int64 {
		return play(t, twoPods, myRule(fmt.Sprintf(`deny contains "x" if { some n in numbers.range(1, %d); n < 0 }`, items)), Options{}).rules.Work()
	}
	if light, heavy := work(10), work(10_000); light != work(10) || heavy < 100*light {
		t.Errorf("the light rule costs %d and the heavy one %d", light, heavy)
	}
}
