package source

import (
	"bytes"
	"fmt"
	"testing"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/helm"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
	"github.com/schedtest/sched-test/engine/internal/testing/filetest"
)

const chart = `
-- chart/Chart.yaml --
apiVersion: v2
name: shop
version: 1.0.0
`

// inTemplate renders an expression, and gives its text or the errors.
func inTemplate(t *testing.T, c helm.Release, expression, otherFiles string) string {
	filetest.InFolder(t, chart+otherFiles+"\n-- chart/templates/t.yaml --\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: x\n  annotations:\n    text: {{ "+expression+" | quote }}\n")
	var r Reader
	c.Chart = named("chart")
	if entries := r.Helm(c, manifest.Options{Namespace: "ns"}); len(r.Errs) == 0 {
		return entries[0].Object.Typed.GetAnnotations()["text"]
	}
	return r.Errs.String()
}

func TestHelmValuesAndCapabilities(t *testing.T) {
	set, _ := document.Parse([]byte(`{c: set, image.tag: 1.10, big: 1000000, text: "a,b", list: [1], gone: null}`), "s.yaml")
	c := helm.Release{Name: "r", Values: []helm.Values{helm.File(named("prod.yaml"))}, APIVersions: []string{"x.io/v1"}}
	for _, field := range set[0].Items {
		c.Values = append(c.Values, helm.SetValue(field))
	}
	for expression, want := range map[string]string{
		`list .Values.a .Values.b .Values.c`:                                      "[chart file set]",
		`list .Values.image.tag .Values.big .Values.text .Values.list`:            "[1.10 1000000 a,b [1]]",
		`hasKey .Values "gone"`:                                                   "false",
		`list .Release.Name .Release.Namespace .Capabilities.KubeVersion.Version`: "[r ns v1.37.0]",
		`.Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget"`:           "true",
		`.Capabilities.APIVersions.Has "policy/v1beta1"`:                          "false",
		`.Capabilities.APIVersions.Has "x.io/v1"`:                                 "true",
	} {
		filetest.Contains(t, inTemplate(t, c, expression, "-- chart/values.yaml --\n{a: chart, b: chart, c: chart, gone: 1}\n-- prod.yaml --\n{b: file, c: file}"), want)
	}
}

func TestHelmErrorsAndSandbox(t *testing.T) {
	url := filetest.ForbiddenServer(t)
	for _, c := range []struct{ expression, files, want string }{
		{`required "name the image" .Values.image`, "", "chart/templates/t.yaml:6:13: cannot render the chart chart: execution error"},
		{`if not (.Capabilities.APIVersions.Has "example.com/v1") }}{{ fail "no" }}{{ end }}{{ 1`, "", "if the cluster serves example.com/v1, say so with --api-versions"},
		{`env "HOME"`, "", `function "env" not defined`},
		{`list (getHostByName "localhost") (lookup "v1" "Pod" "" "")`, "", "[ map[]]"},
		{`repeat 1000000000000 "x"`, "", "longer than the limit"},
		{`range 100000000000 }}{{ end }}{{ 1`, "", "chart/templates/t.yaml:6:"},
		{`range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}{{ 1`, "", "run more than the limit of 1000000 times"},
		{`$s := "x" }}{{ range 60 }}{{ $s = print $s $s }}{{ end }}{{ 1`, "", "longer than the limit"},
		{`until 1000000000000`, "", "longer than the limit"},
		{`1`, "dependencies: [{name: redis, version: 1.0.0, repository: '" + url + "'}]", "lacks its dependency redis 1.0.0 from " + url + "; run `sched-test pull`, or `helm dependency build chart`"},
		{`"rendered"`, "dependencies: [{name: redis, alias: cache, version: 1.0.0, repository: '" + url + "', condition: cache.enabled}]\n-- chart/values.yaml --\ncache: {enabled: false}", "rendered"},
		{`include "word" .`, "dependencies: [{name: lib, version: 1.0.0, repository: 'file://../lib'}]\n-- lib/Chart.yaml --\n{apiVersion: v2, name: lib, version: 1.0.0, type: library}\n" +
			"-- lib/templates/_a.tpl --\n{{ define \"word\" }}borrowed{{ end }}", "borrowed"},
		{`1`, "dependencies: [{name: shop, version: 1.0.0, repository: 'file://.'}]", "form a cycle"},
		{`fail "x/templates/../../secret:1:1"`, "-- secret --\nword", "chart/templates/t.yaml:6:"},
		{`1`, "kubeVersion: <1.20.0", "needs Kubernetes <1.20.0"},
		{`1`, "-- chart/values.schema.json --\n" + `{"required": ["image"]}`, "missing property 'image'"},
		{`1`, "-- chart/values.schema.json --\n{", "values.schema.json of shop is invalid"},
		{`1`, "-- chart/values.schema.json --\n" + `{"required": "image"}`, "values.schema.json of shop is invalid"},
		{`"rendered"`, "-- chart/values.schema.json --\n" + `{"$ref": "` + url + `/schema.json"}`, "rendered"},
	} {
		filetest.Contains(t, inTemplate(t, helm.Release{}, c.expression, c.files), c.want)
	}
	filetest.Contains(t, inTemplate(t, helm.Release{Name: "Shop"}, "1", ""), `"Shop" cannot name a release`)
}

func TestHelmRendersTheSameEachTime(t *testing.T) {
	const expression = `list (randAlphaNum 8) uuidv4 now (genCA "ca" 1).Cert (keys (dict "a" 1 "b" 2 "c" 3 "d" 4))`
	first := inTemplate(t, helm.Release{}, expression, "")
	if filetest.Contains(t, first, "[a b c d]]"); first != inTemplate(t, helm.Release{}, expression, "") {
		t.Errorf("%s changed", first)
	}
}

func TestHelmOrderHooksAndPlaces(t *testing.T) {
	hook := func(name, hooks string) string {
		return fmt.Sprintf("---\n{apiVersion: batch/v1, kind: Job, metadata: {name: %s, annotations: {helm.sh/hook: %q}}}\n", name, hooks)
	}
	filetest.InFolder(t, chart+`dependencies:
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
		for _, e := range r.Read(named(path), manifest.Options{}) {
			fmt.Fprintf(&got, "%s %s, ", e.Object.Name, e.Object.Locate("spec.replicas"))
		}
		filetest.Contains(t, got.String()+r.Errs.String()+"\n", want)
	}
}
