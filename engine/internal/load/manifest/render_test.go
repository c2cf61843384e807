package manifest

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

func inFolder(t *testing.T, archive string) {
	t.Helper()
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	if t.Chdir(t.TempDir()); err != nil || os.CopyFS(".", files) != nil {
		t.Fatal("cannot write the files: ", err)
	}
}

func source(path string) Path { return Path{diag.Pos{File: "s.yaml", Line: 3, Column: 1}, path} }

func contains(t *testing.T, got any, want string) {
	t.Helper()
	if text := filepath.ToSlash(fmt.Sprint(got)); !strings.Contains(text, want) {
		t.Errorf("got %s\nwant %s", text, want)
	}
}

// forbiddenServer is a URL that fails the test if anything asks for it.
func forbiddenServer(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("fetched %s", r.URL) }))
	t.Cleanup(server.Close)
	return server.URL
}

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
	inFolder(t, base+overlay)
	var r Reader
	entries := r.Read(source("prod"), Options{})
	if len(r.Errs) > 0 {
		t.Fatal(r.Errs)
	}
	web := entries[0].Object
	contains(t, string(web.Raw), `"name":"prod-web"},"spec":{"replicas":5`)
	contains(t, web.Pos, "base/web.yaml:2:1")
	contains(t, web.Locate("spec.replicas"), "prod/patch.yaml:5:3")
	contains(t, web.Locate("spec.template.spec.containers[0].name"), "base/web.yaml:11:12")
	contains(t, web.Locate("spec.template.spec.containers[0].image"), "prod/kustomization.yaml:1:1")

	inFolder(t, base+overlay+"  replics: 5\n")
	r.Read(source("prod"), Options{})
	contains(t, r.Errs, `prod/patch.yaml:6:3: Deployment prod-web: spec: unknown field "replics"`)
}

func TestKustomizeStaysOffline(t *testing.T) {
	const plugin = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: 'URL/p.yaml'}"
	const remote = "is remote, and nothing is fetched; run `kustomize localize k`"
	url := forbiddenServer(t)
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
		"helmCharts: [{name: c, repo: 'URL'}]":                                                                    "kustomize build --enable-helm k",
		"resources: [../base]\ntransformers: [program.yaml]":                                                      "external plugins disabled",
		"resources: [../base]\nresourcs: []":                                                                      `unknown field "resourcs"`,
		"resources: [bomb.yaml]":                                                                                  "aliases expand to more than the limit",
		"resources: [tabs.yaml]":                                                                                  "k/tabs.yaml:2:1: YAML does not allow tabs",
		"configMapGenerator: [{name: c, literals: ['link=URL']}]":                                                 "",
		"resources: [../base]\ncommonAnnotations: {path: 'URL/x'}":                                                "",
	} {
		bomb := "a: &a [" + strings.Repeat("x,", 200) + "]\nb: &b [" + strings.Repeat("*a,", 200) + "]\nc: [" + strings.Repeat("*b,", 200) + "]"
		inFolder(t, strings.ReplaceAll(base+"-- k/kustomization.yaml --\n"+kustomization+`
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
		r.Read(source("k"), Options{})
		if contains(t, r.Errs, want); (len(r.Errs) == 0) != (want == "") {
			t.Errorf("%s: %v", kustomization, r.Errs)
		}
	}
}

func TestRemoteTakesInEveryGitSpelling(t *testing.T) {
	for entry, want := range map[string]bool{
		"GitHub.com/org/repo": true, "gİthub.com/org/repo": true, "git@host\n:org/repo": true, "git@host:org/repo": true, "ssh://host/org/repo": true, "file:///repo": true,
		"../base": false, "icon@2x.png": false, "http.conf": false,
	} {
		if isRemote(entry) != want {
			t.Errorf("%s: remote is %v", entry, !want)
		}
	}
}

const chart = `
-- chart/Chart.yaml --
apiVersion: v2
name: shop
version: 1.0.0
`

// inTemplate renders an expression, and gives its text or the faults.
func inTemplate(t *testing.T, c Chart, expression, otherFiles string) string {
	inFolder(t, chart+otherFiles+"\n-- chart/templates/t.yaml --\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: x\n  annotations:\n    text: {{ "+expression+" | quote }}\n")
	var r Reader
	c.Path = source("chart")
	if entries := r.Helm(c, Options{Namespace: "ns"}); len(r.Errs) == 0 {
		return entries[0].Object.Typed.GetAnnotations()["text"]
	}
	return r.Errs.String()
}

func TestHelmValuesAndCapabilities(t *testing.T) {
	set, _ := document.Parse([]byte(`{c: set, image.tag: 1.10, big: 1000000, text: "a,b", list: [1], gone: null}`), "s.yaml")
	c := Chart{Release: "r", Values: []Path{source("prod.yaml")}, Set: set[0].Items, APIVersions: []string{"x.io/v1"}}
	for expression, want := range map[string]string{
		`list .Values.a .Values.b .Values.c`:                                      "[chart file set]",
		`list .Values.image.tag .Values.big .Values.text .Values.list`:            "[1.10 1000000 a,b [1]]",
		`hasKey .Values "gone"`:                                                   "false",
		`list .Release.Name .Release.Namespace .Capabilities.KubeVersion.Version`: "[r ns v1.37.0]",
		`.Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget"`:           "true",
		`.Capabilities.APIVersions.Has "policy/v1beta1"`:                          "false",
		`.Capabilities.APIVersions.Has "x.io/v1"`:                                 "true",
	} {
		contains(t, inTemplate(t, c, expression, "-- chart/values.yaml --\n{a: chart, b: chart, c: chart, gone: 1}\n-- prod.yaml --\n{b: file, c: file}"), want)
	}
}

func TestHelmFaultsAndSandbox(t *testing.T) {
	url := forbiddenServer(t)
	for _, c := range []struct{ expression, files, want string }{
		{`required "name the image" .Values.image`, "", "chart/templates/t.yaml:6:13: cannot render the chart chart: execution error"},
		{`env "HOME"`, "", `function "env" not defined`},
		{`list (getHostByName "localhost") (lookup "v1" "Pod" "" "")`, "", "[ map[]]"},
		{`repeat 1000000000000 "x"`, "", "longer than the limit"},
		{`range 100000000000 }}{{ end }}{{ 1`, "", "chart/templates/t.yaml:6:"},
		{`range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}{{ 1`, "", "run more than the limit of 1000000 times"},
		{`$s := "x" }}{{ range 60 }}{{ $s = print $s $s }}{{ end }}{{ 1`, "", "longer than the limit"},
		{`until 1000000000000`, "", "longer than the limit"},
		{`1`, "dependencies: [{name: redis, version: 1.0.0, repository: '" + url + "'}]", "lacks redis, and nothing is fetched; run `helm dependency build chart`"},
		{`1`, "kubeVersion: <1.20.0", "needs Kubernetes <1.20.0"},
		{`1`, "-- chart/values.schema.json --\n" + `{"required": ["image"]}`, "missing property 'image'"},
		{`1`, "-- chart/values.schema.json --\n{", "values.schema.json of shop is invalid"},
		{`1`, "-- chart/values.schema.json --\n" + `{"required": "image"}`, "values.schema.json of shop is invalid"},
		{`"rendered"`, "-- chart/values.schema.json --\n" + `{"$ref": "` + url + `/schema.json"}`, "rendered"},
	} {
		contains(t, inTemplate(t, Chart{}, c.expression, c.files), c.want)
	}
	contains(t, inTemplate(t, Chart{Release: "Shop"}, "1", ""), `"Shop" cannot name a release`)
}

func TestHelmRendersTheSameEachTime(t *testing.T) {
	const expression = `list (randAlphaNum 8) uuidv4 now (genCA "ca" 1).Cert (keys (dict "a" 1 "b" 2 "c" 3 "d" 4))`
	first := inTemplate(t, Chart{}, expression, "")
	if contains(t, first, "[a b c d]]"); first != inTemplate(t, Chart{}, expression, "") {
		t.Errorf("%s changed", first)
	}
}

func TestHelmOrderHooksAndPlaces(t *testing.T) {
	hook := func(name, hooks string) string {
		return fmt.Sprintf("---\n{apiVersion: batch/v1, kind: Job, metadata: {name: %s, annotations: {helm.sh/hook: %q}}}\n", name, hooks)
	}
	inFolder(t, chart+`dependencies:
  - {name: cache, version: 1.0.0}
  - {name: unused, version: 1.0.0, condition: unused.enabled}
-- chart/values.yaml --
unused: {enabled: false}
-- chart/.helmignore --
ignored.yaml
-- chart/templates/ignored.yaml --
{{ fail "read" }}
-- chart/templates/NOTES.txt --
Thank: you: all
-- chart/templates/a.yaml --
`+hook("migrate", "pre-install, pre-delete")+hook("check", "test")+hook("clean", "post-delete")+`
-- chart/templates/b.yaml --
---
{{- if true -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: {{ 2 }}
{{- end }}
-- chart/charts/cache/Chart.yaml --
{apiVersion: v2, name: cache, version: 1.0.0}
-- chart/charts/cache/templates/s.yaml --
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: cache}}
-- chart/charts/unused/Chart.yaml --
{apiVersion: v2, name: unused, version: 1.0.0}
-- chart/charts/unused/templates/s.yaml --
{{ fail "rendered" }}
`)
	loaded, err := loader.LoadDir("chart")
	if err != nil {
		t.Fatal(err)
	}
	packed, err := chartutil.Save(loaded, ".")
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"chart": "web chart/templates/b.yaml:8:3, cache chart/charts/cache/templates/s.yaml:1:1, migrate chart/templates/a.yaml:1:1, \n",
		packed:  "web shop-1.0.0.tgz:1:1, cache shop-1.0.0.tgz:1:1, migrate shop-1.0.0.tgz:1:1, \n",
	} {
		var r Reader
		var got bytes.Buffer
		for _, e := range r.Read(source(path), Options{}) {
			fmt.Fprintf(&got, "%s %s, ", e.Object.Name, e.Object.Locate("spec.replicas"))
		}
		contains(t, got.String()+r.Errs.String()+"\n", want)
	}
}
