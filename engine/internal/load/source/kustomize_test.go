package source

import (
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/load/manifest"
	"github.com/schedtest/sched-test/engine/internal/testing/filetest"
)

const base = `
-- base/kustomization.yaml --
resources: [web.yaml]
-- base/web.yaml --
# The web tier.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  template:
    spec:
      containers:
        - {name: web, image: web}
`

func TestKustomizePointsAtWhatWasWritten(t *testing.T) {
	const overlay = `
-- prod/kustomization.yaml --
namePrefix: prod-
resources: [../base]
patches: [{path: patch.yaml}]
images: [{name: web, newTag: v2}]
-- prod/patch.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 5
`
	filetest.InFolder(t, base+overlay)
	var r Reader
	entries := r.Read(named("prod"), manifest.Options{})
	if len(r.Errs) > 0 {
		t.Fatal(r.Errs)
	}
	web := entries[0].Object
	filetest.Contains(t, string(web.Raw), `"name":"prod-web"},"spec":{"replicas":5`)
	filetest.Contains(t, web.Pos, "base/web.yaml:2:1")
	filetest.Contains(t, web.Locate("spec.replicas"), "prod/patch.yaml:5:3")
	filetest.Contains(t, web.Locate("spec.template.spec.containers[0].name"), "base/web.yaml:11:12")
	filetest.Contains(t, web.Locate("spec.template.spec.containers[0].image"), "prod/kustomization.yaml:1:1")

	filetest.InFolder(t, base+overlay+"  replics: 5\n")
	r.Read(named("prod"), manifest.Options{})
	filetest.Contains(t, r.Errs, `prod/patch.yaml:6:3: Deployment prod-web: spec: unknown field "replics"`)
}

func TestKustomizeStaysOffline(t *testing.T) {
	const plugin = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: 'URL/p.yaml'}"
	const remote = "is remote, and nothing is fetched; run `kustomize localize k`"
	url := filetest.ForbiddenServer(t)
	for kustomization, want := range map[string]string{
		"resources:\n- URL/x.yaml":                               "k/kustomization.yaml:2:3: " + url + "/x.yaml " + remote,
		"Resources: ['URL/org/repo//base?ref=v1']":               remote,
		"bases: ['URL/org/repo']":                                remote,
		"components: ['git::URL/org/repo']":                      remote,
		"resources: [../nested]":                                 "nested/Kustomization:1:14",
		"patches: [{path: 'URL/p.yaml'}]":                        remote,
		"crds: ['URL/c']":                                        remote,
		"openapi: {path: 'URL/o'}":                               remote,
		"replacements: [{path: 'URL/r'}]":                        remote,
		"configMapGenerator: [{name: c, files: ['key=URL/f']}]":  remote,
		`configMapGenerator: [{name: c, files: ["a\nb=URL/f"]}]`: remote,
		"generators: ['{apiVersion: builtin, kind: SecretGenerator, metadata: {name: s}, Files: [\"k=URL/f\"]}']": remote,
		"secretGenerator: [{name: c, env: 'URL/f'}]":                                                              remote,
		"transformers: [\"" + plugin + "\"]":                                                                      remote,
		"transformers: [plugin.yaml]":                                                                             remote,
		"transformers: [../plugins]":                                                                              remote,
		"transformers: [../patched]":                                                                              "may only list resources",
		"helmCharts: [{name: c, repo: 'URL'}]":                                                                    "",
		"resources: [../base]\ntransformers: [program.yaml]":                                                      "external plugins disabled",
		"resources: [../base]\nresourcs: []":                                                                      `unknown field "resourcs"`,
		"resources: [bomb.yaml]":                                                                                  "aliases expand to more than the limit",
		"resources: [tabs.yaml]":                                                                                  "k/tabs.yaml:2:1: YAML does not allow tabs",
		"configMapGenerator: [{name: c, literals: ['link=URL']}]":                                                 "",
		"resources: [../base]\ncommonAnnotations: {path: 'URL/x'}":                                                "",
	} {
		bomb := "a: &a [" + strings.Repeat("x,", 200) + "]\nb: &b [" + strings.Repeat("*a,", 200) + "]\nc: [" + strings.Repeat("*b,", 200) + "]"
		filetest.InFolder(t, strings.ReplaceAll(base+"-- k/kustomization.yaml --\n"+kustomization+`
-- k/plugin.yaml --
`+plugin+`
-- k/program.yaml --
apiVersion: example.com/v1
kind: Program
metadata: {name: p, annotations: {config.kubernetes.io/function: "exec: {path: ./program}"}}
-- k/bomb.yaml --
`+bomb+`
-- k/tabs.yaml --
metadata:
	name: x
-- nested/Kustomization --
resources: ['URL/x.yaml']
-- plugins/kustomization.yaml --
resources: [plugin.yaml]
-- plugins/plugin.yaml --
`+plugin+`
-- patched/kustomization.yaml --
namePrefix: x
`, "URL", url))
		var r Reader
		r.Read(named("k"), manifest.Options{})
		if filetest.Contains(t, r.Errs, want); (len(r.Errs) == 0) != (want == "") {
			t.Errorf("%s: %v", kustomization, r.Errs)
		}
	}
}

func TestKustomizeInflatesCharts(t *testing.T) {
	for options, want := range map[string]string{
		"valuesFile: v.yaml, valuesInline: {b: inline}":                       "outer/x-file-inline-chart",
		"valuesFile: v.yaml, valuesInline: {b: inline}, valuesMerge: merge":   "outer/x-file-file-chart",
		"valuesFile: v.yaml, valuesInline: {b: inline}, valuesMerge: replace": "outer/x-chart-inline-chart",
		"valuesInline: {b: inline}, additionalValuesFiles: [v.yaml]":          "outer/x-file-file-chart",
		"namespace: own": "own/x-chart-chart-chart",
	} {
		filetest.InFolder(t, "-- k/kustomization.yaml --\n{namespace: outer, namePrefix: x-, helmCharts: [{name: c, "+options+`}]}
-- k/v.yaml --
{a: file, b: file}
-- k/charts/c/Chart.yaml --
{apiVersion: v2, name: c, version: 1.0.0}
-- k/charts/c/values.yaml --
{a: chart, b: chart, c: chart}
-- k/charts/c/templates/p.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: "{{ .Values.a }}-{{ .Values.b }}-{{ .Values.c }}", namespace: "{{ .Release.Namespace }}"}}
`)
		var r Reader
		entries := r.Read(named("k"), manifest.Options{})
		if len(r.Errs) > 0 {
			t.Fatal(r.Errs)
		}
		filetest.Contains(t, entries[0].Object.Namespace+"/"+entries[0].Object.Name, want)
	}
}
