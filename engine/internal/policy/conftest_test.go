package policy

import (
	"slices"
	"strings"
	"testing"
)

const conftestScenario = "policies: policy\nnodes: {name: n1}\npods: {name: short-form}\nmanifests: app.yaml\n"

func withManifests(policies files) files {
	all := files{"app.yaml": `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: c, image: "web:latest"}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort}}
---
{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: {name: k8s}, spec: {}}
`}
	for name, text := range policies {
		all["policy/"+name] = text
	}
	return all
}

func TestConftestPolicies(t *testing.T) {
	const deployment, service = "start: deployment/web: ", "start: service/web: "
	for name, c := range map[string]struct {
		policies files
		want     []string
	}{
		"each manifest once, as written": {
			files{"p.rego": "package main\ndeny contains input.kind if { not input.spec.replicas; not input.metadata.namespace }"},
			[]string{deployment + "Deployment", service + "Service", "start: prometheus/k8s: Prometheus"},
		},
		"every kind of head": {
			files{"p.rego": "package main\ns if input.kind == `Service`\ndeny_ports contains `a` if s\nviolation contains {`msg`: `b`, `id`: 1} if s\nwarn_x_y contains `c` if s\ndenied contains `d`"},
			[]string{service + "a", service + "b", service + "c"},
		},
		"exceptions": {
			files{"p.rego": "package main\ndeny_kind contains `a`\ndeny contains `b`\nexception contains [`kind`] if input.kind != `Service`\nexception contains [``] if input.kind != `Deployment`"},
			[]string{deployment + "b", service + "a"},
		},
		"the file": {
			files{"p.rego": "package main\nwarn contains data.conftest.file.name if input.kind == `Service`"}, []string{service + "app.yaml"},
		},
		"a function that fails is undefined": {
			files{"p.rego": "package main\ndeny contains `a` if { input.kind == `Service`; print(input); not to_number(input.kind) }"}, []string{service + "a"},
		},
		"older syntax, a library, a test and an unused package": {
			files{
				"p.rego":      "package main\nimport data.lib\ndeny[msg] {\n  re_match(lib.floating, input.spec.template.spec.containers[_].image)\n  msg = `floats`\n}",
				"lib.rego":    "package lib\nfloating = `:latest$` { any([true]) }",
				"p_test.rego": "package main\ntest_x { count(deny) == 0 with input as {} }",
				"spare.rego":  "package spare\nx := 1",
			},
			[]string{deployment + "floats"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, conftestScenario, withManifests(c.policies), Options{}).want(t, "main", c.want...)
		})
	}
}

func TestConftestLevels(t *testing.T) {
	p := play(t, conftestScenario, withManifests(files{"p.rego": "package main\nviolation_a contains `deny`\nwarn contains `warn`"}), Options{})
	for _, v := range p.found {
		if v.Rule == "main" && v.Deny != (v.Message == "deny") {
			t.Errorf("got %+v", v)
		}
	}
	if found, _ := p.rules.Decide(t.Context(), p.world); len(found) != 3 {
		t.Errorf("the verdict sees %+v", found)
	}
}

func TestAConftestFindingLastsAsLongAsItsManifest(t *testing.T) {
	p := play(t, conftestScenario+`steps:
  - {name: wait, wait: 1s}
  - {name: mend, apply: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: ClusterIP}}}
  - {name: delete, delete: deployment/web}`,
		withManifests(files{"p.rego": "package main\nwarn contains `a` if input.spec.type == `NodePort`\nwarn contains `b` if input.spec.template"}), Options{})
	var got []string
	for _, v := range p.found {
		if v.Rule == "main" {
			got = append(got, v.Step+" "+v.Message)
		}
	}
	if want := []string{"start b", "start a", "wait b", "wait a", "mend b"}; !slices.Equal(got, want) {
		t.Errorf("got %q and %v, want %q", got, p.errs, want)
	}
}

func TestWhatConftestWouldSkipInSilence(t *testing.T) {
	const main = "package main\ndeny contains `a` if false\n"
	p := play(t, conftestScenario, withManifests(files{"p.rego": main, "docker.rego": "package docker\ndeny contains `b`"}), Options{})
	if notes := p.rules.Notes(); len(notes) != 1 || !strings.Contains(notes[0], "the package docker did not run") {
		t.Errorf("the notes are %q", notes)
	}
	for body, noted := range map[string]bool{
		"input[_].contents.kind == `Pod`": true, "{some file in input; file.contents.kind == `Pod`}": true,
		"input.data.contents == `x`": false, "input[_].name == `x`": false,
	} {
		p := play(t, conftestScenario, withManifests(files{"p.rego": "package main\ndeny contains `a` if " + body}), Options{})
		if notes := strings.Join(p.rules.Notes(), "\n"); strings.Contains(notes, "p.rego seems written for conftest's --combine") != noted {
			t.Errorf("%s: the notes are %q", body, notes)
		}
	}
	for text, want := range map[string]string{
		"package main\ndenny contains `a`":            "defines no deny, violation or warn",
		main + "deny contains `b` if data.registries": "no policy defines data.registries",
		"package main\ndeny[msg] { msg := }":          "p.rego:2:20: unexpected }",
	} {
		wantError(t, play(t, conftestScenario, withManifests(files{"p.rego": text}), Options{}).errs, want)
	}
}
