package policy

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/policy/input"
	"github.com/schedtest/sched-test/rego"
)

// Each file in testdata is the body of a scenario. Its comments hold all that the rules they name must say.
func TestBuiltinsOnScenarios(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.yaml")
	covered := map[string]bool{}
	for _, path := range paths {
		body, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		want := map[string][]string{}
		for line := range strings.Lines(string(body)) {
			if comment, ok := strings.CutPrefix(strings.TrimSpace(line), "# "); ok {
				rule, said, _ := strings.Cut(comment, " ")
				want[rule], covered[rule] = append(want[rule], said), true
			}
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			p := play(t, string(body), nil, Options{})
			for rule, said := range want {
				p.want(t, rule, said...)
			}
		})
	}
	for _, rule := range Builtins() {
		if !covered[rule.Name] {
			t.Errorf("no scenario makes %s report", rule.Name)
		}
	}
}

// A copy is a user's rule, so it also goes through every check of the compiler and for typos.
func TestEveryBuiltinWorksWhenCopied(t *testing.T) {
	needs := regexp.MustCompile(`(?m)^#   needs: .*\n`)
	paths, _ := filepath.Glob("testdata/*.yaml")
	for _, path := range paths {
		body, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		builtin := play(t, string(body), nil, Options{})
		for _, withNeeds := range []bool{true, false} {
			copies := files{}
			for _, file := range ruleFiles() {
				if copies["mine/"+file.name+".rego"] = file.source; !withNeeds {
					copies["mine/"+file.name+".rego"] = needs.ReplaceAllString(file.source, "")
				}
			}
			copied := play(t, string(body)+"\npolicies: mine", copies, Options{})
			if got, want := copied.statements(), builtin.statements(); len(copied.errs) > 0 || !slices.Equal(got, want) {
				t.Errorf("%s, with needs %t: the copies gave %v and\n%s\nwant\n%s", path, withNeeds, copied.errs, strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
			if slices.ContainsFunc(copied.found, func(v Violation) bool { return v.Builtin }) {
				t.Errorf("%s: a built-in rule ran beside its copy", path)
			}
		}
	}
}

func (p played) statements() (all []string) {
	for _, v := range p.found {
		all = append(all, fmt.Sprintf("%s %s line %d: %s", v.Step, v.Rule, v.Pos().Line, v.Statement()))
	}
	slices.Sort(all)
	return all
}

func TestEveryBuiltinIsFoundWithItsScope(t *testing.T) {
	paths, _ := fs.Glob(rego.Files, "rules/*/*_test.rego")
	if len(paths) != len(builtinRules()) {
		t.Errorf("%d rules have a test and %d run; is a folder missing from topics?", len(paths), len(builtinRules()))
	}
	for _, r := range builtinRules() {
		sameKeys := func(a, b input.Path) bool { return slices.Equal(a.Keys, b.Keys) }
		if len(r.forEach) == 0 || !slices.Equal(r.forEach, r.code().forEach) || !slices.EqualFunc(r.needs, r.code().needs, sameKeys) {
			t.Errorf("%s: scanList read %v, and the METADATA says %v", r.name, r.scope, r.code().scope)
		}
	}
}

func TestBuiltinsAreDescribedAndDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/reference/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range Builtins() {
		if rule.Title == "" || rule.Reason == "" || rule.Fix == "" {
			t.Errorf("the METADATA is incomplete: %+v", rule)
		}
		if !strings.Contains(string(manual), "| `"+rule.Name+"` |") {
			t.Errorf("docs/reference/rules.md does not list %s", rule.Name)
		}
	}
}

func TestABuiltinPointsAtTheField(t *testing.T) {
	p := play(t, "nodes: {name: n1}\nmanifests: job.yaml", files{"job.yaml": `apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers: [{name: c, image: i, resources: {limits: {cpu: 1, memory: 1Gi}}}]
          nodeSelector:
            kubernetes.io/os: linux
            disk: ssd
`}, Options{})
	if len(p.found) != 1 || p.found[0].Pos().Line != 14 {
		t.Errorf("got %+v and %v, want one finding at line 14", p.found, p.errs)
	}
}

func TestReplicasWithNowhereElseToGoAreLeftAlone(t *testing.T) {
	p := play(t, `
nodes:
  - {name: only, zone: a}
  - {name: master, zone: b, taints: ["node-role.kubernetes.io/control-plane:NoSchedule"]}
  - {name: cordoned, zone: c, unschedulable: true}
pods: {name: web, replicas: 2}`, nil, Options{})
	p.want(t, "single-node")
	p.want(t, "single-zone")
}

func manyWorkloads(count int) string {
	var body strings.Builder
	fmt.Fprintf(&body, "nodes: {name: n, count: %d, zones: [a, b, c], cpu: 16, memory: 64Gi, labels: {disk: ssd}}\npods:\n", count)
	for i := range count {
		fmt.Fprintf(&body, "  - {name: app%d, replicas: %d, requests: {cpu: %dm, memory: 100Mi}, nodeSelector: {disk: ssd}}\n", i, []int{3, 12, 30, 75}[i%4], 50+i%300)
	}
	return body.String()
}

func TestProbesSayWhenTheyAreCutShortUnlessTheyDecide(t *testing.T) {
	body := manyWorkloads(120) + "steps: {label: {n: disk-}}\n"
	for _, c := range []struct {
		rules string
		all   bool
	}{{"", false}, {"rules: {not-reschedulable: deny, rollout-deadlock: \"off\"}", true}} {
		p := play(t, body+c.rules, nil, Options{})
		said := 0
		for _, v := range p.found {
			if v.Rule == "not-reschedulable" {
				said++
			}
		}
		if notes := p.rules.Notes(); said == 0 || (said == 120) != c.all || (len(notes) == 0) != c.all {
			t.Errorf("with %q: %d findings, and the notes %q", c.rules, said, notes)
		}
	}
}

func TestProbesGiveWayOnlyToALargeScaleUp(t *testing.T) {
	const gated = "schedulingGates: [{name: example.com/queue}], "
	for _, c := range []struct {
		name, queued string
		most         int
		options      Options
		probed       bool
	}{
		{name: "a large scale-up", most: 3},
		{name: "gated pods", queued: gated, most: 3, probed: true},
		{name: "a pool at its maximum", most: 2, probed: true},
		{name: "warnings decide", most: 3, options: Options{WarningsDecide: true}, probed: true},
	} {
		p := play(t, fmt.Sprintf(`
nodes: {name: p, count: 2, autoscale: {min: 2, max: %d}}
pods:
  - {name: web, replicas: 2, requests: {cpu: 3}}
  - {name: queued, kind: Job, replicas: 7000, %srequests: {cpu: 9}}
`, c.most, c.queued), nil, c.options)
		if notes := p.rules.Notes(); (len(notes) == 0) != c.probed {
			t.Errorf("%s: the notes are %q", c.name, notes)
		}
	}
}

func BenchmarkBuiltins(b *testing.B) {
	for _, workloads := range []int{1, 500, 5000} {
		b.Run(fmt.Sprint(workloads), func(b *testing.B) {
			p := play(b, manyWorkloads(workloads), nil, Options{})
			for b.Loop() {
				p.rules.inputs = input.NewBuilder(p.rules.program, false)
				found, _ := p.rules.Evaluate(b.Context(), p.world)
				Group(found)
			}
		})
	}
}

func BenchmarkCompileBuiltin(b *testing.B) {
	for b.Loop() {
		compileBuiltinRule(ruleFiles()[len(ruleFiles())-1])
	}
}
