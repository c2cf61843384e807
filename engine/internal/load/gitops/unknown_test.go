package gitops_test

import (
	"strings"
	"testing"
)

// tieredChart needs text for its password, and tells a large tier from any other.
const tieredChart = webChart + `
-- charts/web/templates/more.yaml --
{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {password: "{{ required "no password" .Values.password | b64enc }}"}}
{{- if and (hasKey .Values "tier") (eq .Values.tier "large") }}
---
{apiVersion: v1, kind: Pod, metadata: {name: cache}, spec: {containers: [{name: main}]}}
{{- end }}
`

func TestUnknownValuesThatLeaveNoTrace(t *testing.T) {
	release := func(values string) string {
		return entry + helmRelease("till") + "  values: {" + values + "}\n" + tieredChart
	}
	argo := func(options string) string {
		return application("till") + "  source: {repoURL: URL, path: charts/web, helm: " + options + "}\n"
	}
	substituted := func(text string) string {
		return entry + kustomization("apps", "apps") + "  postBuild: {substituteFrom: [{kind: Secret, name: vars}]}\n" + webChart + "-- apps/a.yaml --\n" + text
	}
	const sealed = "ENC[AES256_GCM,data:abc,type:str]"
	left := []string{"not checked: ", "bears on the scheduling of Deployment till"}
	run(t, []example{
		{name: "a password alone", files: release("password: '${P}'"), want: []string{"Deployment shop/till"}},
		{name: "a password hides no number", files: release("password: '${P}', replicas: '${N}'"), want: left, wantNot: []string{"Deployment shop"}},
		{name: "a password hides no switch", files: release("password: '${P}', worker: '${W}'"), want: []string{"not checked: ", "till: ${W}", "of Pod worker"}},
		{name: "a comparison", files: release("password: '${P}', tier: '${T}'"), want: []string{"not checked: ", "till: ${T}", "of Pod cache", "Deployment shop/till"}},
		{name: "a default that the cluster may override", files: substituted(helmRelease("till") + "  values: {cpu: '${CPU:=1}'}\n"), want: []string{"not checked: ", "the variable CPU"}},
		{name: "a default that does not matter", files: substituted(helmRelease("till") + "  values: {greeting: '${WORD:=hi}'}\n"), want: []string{"Deployment shop/till"}},
		{name: "an Application's switch", files: substituted(argo("{valuesObject: {worker: '${W}'}}")), want: []string{"not checked: ", "of Pod worker"}, wantNot: []string{"Pod shop"}},
		{name: "an Application's parameter", files: substituted(argo("{parameters: [{name: replicas, value: '${N}'}]}")), want: left},
		{name: "an encrypted values file", files: entry + argo("{valueFiles: [secrets.yaml]}") + webChart + "-- charts/web/secrets.yaml --\nreplicas: " + sealed + "\nsops: {version: 3.9.0}\n", want: left},
		{name: "a harmless one", files: entry + argo("{valueFiles: [secrets.yaml]}") + webChart + "-- charts/web/secrets.yaml --\ncpu: 2\ngreeting: " + sealed + "\nsops: {version: 3.9.0}\n", want: []string{`"cpu":2`}},
	})
}

func TestAChangeTouchesASourceThatMayBeThisRepository(t *testing.T) {
	from := func(path string) string {
		return strings.Replace(kustomization("apps", path), "name: flux-system}", "name: mirror}", 1)
	}
	mirror := source("GitRepository", "mirror", "flux-system") + "  url: https://mirror.example.com/fleet\n"
	for name, c := range map[string]struct {
		entry   string
		touches bool
	}{
		"a mirror":       {from("apps") + mirror, true},
		"no source":      {from("apps"), true},
		"an Application": {application("till") + "  source: {repoURL: 'https://mirror.example.com/fleet', path: charts/web}\n", true},
		"a values file": {application("till") + "  sources: [{repoURL: 'https://mirror.example.com/fleet', ref: v}, " +
			"{repoURL: 'https://charts.example.com', chart: web, helm: {valueFiles: [$v/charts/web/values.yaml]}}]\n", true},
		"a path elsewhere":  {from("deploy") + mirror, false},
		"a root":            {from("./") + mirror, false},
		"a pinned revision": {from("apps") + mirror + "  ref: {tag: v1}\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			files := "\n" + entry + c.entry + "-- apps/a.yaml --\n" + helmRelease("a") + webChart + "-- notes.txt --\n"
			for text, touches := range map[string]bool{"cpu: 200m": c.touches, "cpu: 100m": false} {
				head, base := change(t, files, "cpu: 100m", text)
				expect(t, head, []string{"not checked: "}, []string{"Deployment"})
				if differs := head.Unchecked[0].Digest != base.Unchecked[0].Digest; differs != touches {
					t.Errorf("with %s, the digest differs: %v", text, differs)
				}
			}
		})
	}
}

func TestMistakesThatWouldDeployLess(t *testing.T) {
	set := func(generator string) string {
		return entry + object("argoproj.io/v1alpha1", "ApplicationSet", "all", "argocd") + "  generators: [" + generator + "]\n" +
			"  template: {metadata: {name: '{{name}}'}, spec: {source: {repoURL: URL, path: charts/web}}}\n" + webChart
	}
	kustomized := func(options string) string {
		return entry + application("till") + "  source: {repoURL: URL, path: apps, kustomize: " + options + "}\n" + apps + "-- apps/kustomization.yaml --\nresources: [web.yaml]\n"
	}
	const list = "list: {elements: [{name: a}]}"
	refused := func(name, files, message string) example {
		return example{name: name, files: files, want: []string{"error: entry.yaml:", message}}
	}
	run(t, []example{
		refused("two generators in one", set("{"+list+", git: {repoURL: URL}}"), "has both list and git"),
		refused("an operator", set("{"+list+", selector: {matchExpressions: [{key: name, operator: in, values: [a]}]}}"), "the operator must be"),
		refused("a git generator with no paths", set("{git: {repoURL: URL}}"), "needs directories or files"),
		refused("a bare path", set("{git: {repoURL: URL, directories: [charts/*]}}"), "path is missing"),
		refused("an optional reference", entry+helmRelease("till")+"  valuesFrom: [{kind: configmap, name: v, optional: true}]\n"+webChart, "the kind ConfigMap or Secret"),
		refused("a patch's target", entry+kustomization("apps", "apps")+"  patches: [{target: {nmae: web}, patch: '[]'}]\n"+apps, `did you mean "name"?`), //nolint:misspell // the typo is the test
		refused("a count", kustomized("{replicas: [{name: web, count: three}]}"), "count takes a whole number"),
		refused("no count", kustomized("{replicas: [{name: web}]}"), "count is missing"),
		refused("a parameter", entry+application("till")+"  source: {repoURL: URL, path: charts/web, helm: {parameters: [{name: replicas, vaule: '9'}]}}\n"+webChart, `did you mean "value"?`),
		refused("a kind", entry+strings.Replace(helmRelease("till"), "HelmRelease", "Helmrelease", 1), `did you mean "HelmRelease"?`),
		refused("a group", entry+strings.Replace(application("till"), "argoproj", "argoprj", 1), `did you mean "argoproj.io"?`),
		refused("a destination", entry+strings.Replace(application("till"), "namespace: shop", "namepsace: shop", 1)+"  source: {repoURL: URL, path: charts/web}\n"+webChart, `did you mean "namespace"?`),
	})
}

func TestReleasesOfOneChartShareNoValues(t *testing.T) {
	run(t, []example{{
		name: "a template that sets a default",
		files: entry + helmRelease("a") + "---\n" + helmRelease("b") + webChart + "-- charts/web/charts/sub/Chart.yaml --\n{apiVersion: v2, name: sub, version: 1.0.0}\n" +
			"-- charts/web/charts/sub/values.yaml --\nseen: {by: x}\n-- charts/web/charts/sub/templates/seen.yaml --\n" +
			"{{ $_ := set .Values.seen \"by\" (print .Values.seen.by .Release.Name) }}\n{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Values.seen.by }} }}\n",
		want: []string{"ConfigMap shop/xa ", "ConfigMap shop/xb "},
	}})
}

func TestAFieldAtTheWrongLevelIsNotChecked(t *testing.T) {
	misplaced := func(name, text, field string) example {
		return example{name: name, files: entry + text + webChart, want: []string{"not checked: ", "the field " + field + " does not belong at this level", "Deployment shop/till"}}
	}
	run(t, []example{
		misplaced("beside the spec", helmRelease("till")+"values: {replicas: 9}\n", "values"),
		misplaced("beside the values", helmRelease("till")+"  replicas: 9\n", "replicas"),
		misplaced("in the chart", strings.Replace(helmRelease("till"), "{chart:", "{values: {replicas: 9}, chart:", 1), "values"),
		misplaced("in a source", application("till")+"  source: {repoURL: URL, path: charts/web, valueFiles: [big.yaml]}\n", "valueFiles"),
	})
}

func TestValuesFromAGeneratorAreAtTheirFile(t *testing.T) {
	generated := func(kind, generator string) example {
		return example{
			name: kind, want: []string{"replicas at apps/values.yaml:2:1, cpu at apps/values.yaml:3:1"},
			files: entry + kustomization("apps", "apps") + webChart + "-- apps/r.yaml --\n" + helmRelease("till") + "  valuesFrom: [{kind: " + kind + ", name: v}]\n" +
				"-- apps/kustomization.yaml --\n{namespace: shop, resources: [r.yaml], " + generator + ": [{name: v, files: [values.yaml], options: {disableNameSuffixHash: true}}]}\n" +
				"-- apps/values.yaml --\n# the till\nreplicas: 4\ncpu: 3\n",
		}
	}
	run(t, []example{generated("ConfigMap", "configMapGenerator"), generated("Secret", "secretGenerator")})
}
