package gitops_test

import (
	"strings"
	"testing"
)

func TestApplications(t *testing.T) {
	named := func(name string) string { return strings.Replace(webDeployment, "web", name, 1) }
	elsewhere := func(name, cluster string) string {
		return "---\n" + strings.Replace(application(name), "in-cluster", cluster, 1) + "  source: {repoURL: 'URL', path: charts/web}\n"
	}
	root := entry + application("root") + "  source: {repoURL: 'URL', path: children}\n" + webChart + "-- children/all.yaml --\n"
	run(t, []example{
		{name: "a directory", files: entry + application("a") + "  source: {repoURL: 'URL', path: apps}\n" + apps + "-- apps/values.yaml --\na: b\n-- apps/deep/x.yaml --\n" + named("deep") +
			"-- apps/skipped.yaml --\n# +argocd:skip-file-rendering\n" + named("skipped"),
			want: []string{"Deployment shop/web by Argo CD argocd/a"}, wantNot: []string{"deep", "skipped"}},
		{name: "a directory with globs", files: entry + application("a") + "  source: {repoURL: 'URL', path: apps, directory: {recurse: true, include: '*.yaml', exclude: '{web.yaml,old/*}'}}\n" + apps +
			"-- apps/deep/x.yaml --\n" + named("deep") + "-- apps/old/x.yaml --\n" + named("old"), want: []string{"shop/deep"}, wantNot: []string{"shop/web", "shop/old"}},
		{name: "directory options that set nothing", files: entry + application("a") + "  source: {repoURL: 'URL', path: prod, directory: {recurse: false, jsonnet: {}}}\n" + apps +
			"-- apps/kustomization.yaml --\nresources: [web.yaml]\n-- prod/kustomization.yaml --\n{resources: [../apps], nameSuffix: -prod}\n", want: []string{"shop/web-prod"}},
		{name: "directory options beside a kustomization", files: entry + application("a") + "  source: {repoURL: 'URL', path: apps, directory: {recurse: true}}\n" + apps +
			"-- apps/kustomization.yaml --\n{resources: [web.yaml], nameSuffix: -prod}\n", want: []string{"shop/web by"}},
		{name: "a chart", files: entry + application("a") + `  source:
    repoURL: URL
    path: charts/web
    helm:
      releaseName: till
      valueFiles: [absent.yaml, /env/*.yaml]
      ignoreMissingValueFiles: true
      values: |
        replicas: 4
      parameters:
        - {name: greeting, value: "a,$ARGOCD_APP_NAME"}
` + webChart + "-- env/prod.yaml --\nreplicas: 2\ncpu: 3\n",
			want: []string{"shop/till by Argo CD", `"replicas":4`, `"value":"a,a"`, "replicas at entry.yaml:14:9, cpu at env/prod.yaml:2:1"}},
		{name: "several sources", files: entry + application("web") + `  sources:
    - {repoURL: 'URL', path: apps}
    - {repoURL: 'URL', path: charts/web, helm: {valueFiles: [$values/prod.yaml]}}
    - {repoURL: 'URL', ref: values}
` + apps + webChart + "-- prod.yaml --\ncpu: 3\n", want: []string{`"cpu":3`}, wantNot: []string{"100m"}},
		{name: "overrides in the folder", files: entry + application("a") + "  source: {repoURL: 'URL', path: charts/web}\n" + webChart + "-- charts/web/.argocd-source-a.yaml --\nhelm: {parameters: [{name: cpu, value: '6'}]}\n",
			want: []string{`"cpu":6`}},
		{name: "a kustomization", files: entry + application("a") + `  source:
    repoURL: URL
    path: apps
    kustomize:
      nameSuffix: -prod
      images: ["app=registry.example.com:5000/app:2"]
      commonLabels: {team: a}
      replicas:
        - {name: web, count: "5"}
` + apps + "-- apps/kustomization.yaml --\nresources: [web.yaml]\n",
			want: []string{"shop/web-prod", `"image":"registry.example.com:5000/app:2"`, `"matchLabels":{"team":"a"}`, `"replicas":5`, "replicas at entry.yaml:14:"}},
		{name: "what cannot be rendered hides nothing else", files: entry + application("a") + `  sources:
    - {repoURL: 'URL', path: charts, plugin: {name: tanka}}
    - {repoURL: registry.example.com/charts, chart: redis, targetRevision: 1.2.3}
    - {repoURL: 'https://git.example.com/other', path: .}
    - {repoURL: 'URL', path: apps}
` + apps + webChart + "-- apps/x.jsonnet --\n{}\n",
			want: []string{"not checked: entry.yaml:7:", "the plugin tanka", "redis 1.2.3 from oci://registry.example.com/charts", "is not a remote of this repository", "x.jsonnet is Jsonnet", "shop/web"}},
		{name: "one other cluster", files: root + elsewhere("a", "prod"), want: []string{"Deployment shop/a"}},
		{name: "several clusters", files: root + elsewhere("a", "prod") + elsewhere("b", "staging") + elsewhere("c", "in-cluster"),
			want: []string{"not checked: children/all.yaml:2:1: a: it deploys to another cluster, prod; choose the cluster to check with --destination, out of in-cluster, prod, staging", "Deployment shop/c"}, wantNot: []string{"Deployment shop/a"}},
		{name: "a chosen cluster", destination: "staging", files: root + elsewhere("a", "prod") + elsewhere("b", "staging") + elsewhere("c", "in-cluster"),
			want: []string{"Deployment shop/b"}, wantNot: []string{"Deployment shop/a", "Deployment shop/c"}},
		{name: "a cluster that is not there", destination: "stage", files: root + elsewhere("b", "staging"), want: []string{`error: nothing deploys to the destination "stage"; there are in-cluster, staging`}},
	})
}

func TestApplicationSets(t *testing.T) {
	set := func(name, cpu, more string) string {
		return entry + object("argoproj.io/v1alpha1", "ApplicationSet", "set", "argocd") + `  template:
    metadata: {name: '` + name + `'}
    spec:
      destination: {server: 'https://kubernetes.default.svc', namespace: shop}
      source: {repoURL: 'URL', path: charts/web, helm: {parameters: [{name: cpu, value: '` + cpu + `'}]}}
` + more + webChart + "-- envs/a/config.json --\n{\"size\": {\"cpu\": 2}}\n-- envs/B_2/config.json --\n{\"size\": {\"cpu\": 3}}\n-- envs/.hidden/x --\n"
	}
	run(t, []example{
		{name: "list", files: set("{{name}}", "{{ values.cpu }}", "  generators:\n    - list:\n        elements:\n          - {name: a, values: {cpu: '7'}}\n          - {name: b}\n      selector: {matchLabels: {name: a}}\n"),
			want: []string{"Application argocd/a", "Deployment shop/a", `"cpu":7`, "cpu at entry.yaml:13:"}, wantNot: []string{"argocd/b"}},
		{name: "git directories", files: set("{{path[0]}}-{{path.basenameNormalized}}", "1", "  generators: [{git: {repoURL: 'URL', directories: [{path: 'envs/*'}, {path: envs/a, exclude: true}]}}]\n"),
			want: []string{"Deployment shop/envs-b-2"}, wantNot: []string{"envs-a", "hidden"}},
		{name: "git matches nothing", files: set("{{path}}", "1", "  generators: [{git: {repoURL: 'URL', directories: [{path: 'env/*'}]}}]\n"),
			want: []string{"not checked: entry.yaml:10:16: set: the paths of its git generator match nothing"}},
		{name: "git overrides nothing", files: set("{{name}}", "1", "  generators: [{merge: {mergeKeys: [name], generators: [{list: {elements: [{name: a}]}}, {git: {repoURL: 'URL', files: [{path: none}]}}]}}]\n"),
			want: []string{"Deployment shop/a"}, wantNot: []string{"not checked"}},
		{name: "git files", files: set("{{ .path.basename | normalize }}", "{{ .values.cpu }}", "  goTemplate: true\n  generators: [{git: {repoURL: 'URL', files: [{path: '*/config.json'}], values: {cpu: '{{ .size.cpu }}'}}}]\n"),
			want: []string{"Deployment shop/a", "Deployment shop/b-2", `"cpu":3`}},
		{name: "matrix", files: set("{{env}}-{{path.basename}}", "{{size.cpu}}", "  generators: [{matrix: {generators: [{list: {elements: [{env: x, dir: a}, {env: y1, dir: a}]}}, {git: {repoURL: 'URL', files: [{path: 'envs/{{dir}}/config.json'}]}}]}}]\n"),
			want: []string{"Deployment shop/x-a", "Deployment shop/y1-a", `"cpu":2`}},
		{name: "merge", files: set("{{name}}", "{{cpu}}", "  generators: [{merge: {mergeKeys: [name], generators: [{list: {elements: [{name: a, cpu: '1'}, {name: b, cpu: '2'}]}}, {list: {elements: [{name: b, cpu: '8'}, {name: c, cpu: '9'}]}}]}}]\n"),
			want: []string{`"cpu":1`, `"cpu":8`}, wantNot: []string{`"cpu":2`, "argocd/c"}},
		{name: "a generator's template, and a patch", files: set("{{.name}}", "1", `  goTemplate: true
  generators: [{list: {elements: [{name: a}], template: {metadata: {}, spec: {project: '', destination: {namespace: other}}}}}]
  templatePatch: "spec: {source: {helm: {releaseName: {{ .name }}-patched}}}"
`), want: []string{"Deployment other/a-patched"}},
		{name: "clusters", files: set("{{name}}", "1", "  generators: [{clusters: {}}, {list: {elements: [{name: a}]}}]\n"), want: []string{"not checked: entry.yaml:10:16: set: its clusters generator", "Deployment shop/a"}},
		{name: "a missing key", files: set("{{.title}}", "1", "  goTemplate: true\n  goTemplateOptions: [missingkey=error]\n  generators: [{list: {elements: [{name: a}]}}]\n"), want: []string{"error: entry.yaml:12:16", `no entry for key "title"`}},
		{name: "no environment", files: set(`{{ env "HOME" }}`, "1", "  goTemplate: true\n  generators: [{list: {elements: [{name: a}]}}]\n"), want: []string{"error: ", `function "env" not defined`}},
	})
}
