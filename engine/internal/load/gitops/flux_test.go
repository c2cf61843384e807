package gitops_test

import (
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/testing/filetest"
)

const apps = "-- apps/web.yaml --\n" + webDeployment

const encryptedSecret = `---
apiVersion: v1
kind: Secret
metadata: {name: secrets, namespace: NAMESPACE}
stringData: {WORD: "ENC[AES256_GCM,data:abc,type:str]", values.yaml: "ENC[AES256_GCM,data:def,type:str]"}
sops: {version: 3.9.0}
`

func TestKustomizations(t *testing.T) {
	variable := func(field string) string { return strings.Replace(apps, "cpu: 100m}}", field, 1) }
	secret := strings.Replace(encryptedSecret, "NAMESPACE", "flux-system", 1)
	run(t, []example{
		{name: "a folder is scanned, less what is ignored", files: entry + kustomization("apps", "./apps") + apps +
			"-- apps/db/kustomization.yaml --\n{resources: [db.yaml], namePrefix: db-}\n-- apps/db/db.yaml --\n" + webDeployment + "-- apps/db/unused.yaml --\n[broken\n" +
			"-- apps/notes.json --\n{}\n-- apps/.sops.yaml --\nrules: []\n-- .sourceignore --\ndraft/\n-- apps/draft/x.yaml --\n[broken\n",
			want: []string{"Deployment default/web by Flux flux-system/apps", "Deployment default/db-web", "replicas at apps/web.yaml:5:3"}},
		{name: "edits", files: entry + kustomization("apps", "apps") + `  targetNamespace: shop
  namePrefix: prod-
  components: [../big, ../absent]
  ignoreMissingComponents: true
  images: [{name: app, newTag: "2"}]
  commonMetadata: {labels: {team: a}}
  patches:
    - target: {kind: Deployment}
      patch: |
        - op: replace
          path: /spec/template/spec/containers/0/resources/requests/cpu
          value: 9
` + apps + "-- big/kustomization.yaml --\napiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nreplicas:\n  - name: web\n    count: 7\n",
			want: []string{"Deployment shop/prod-web", `"image":"app:2"`, `"team":"a"`, `"replicas":7`, "replicas at big/kustomization.yaml:5:5, cpu at entry.yaml:18:11"}},
		{name: "variables", files: entry + kustomization("apps", "apps") + `  postBuild:
    substitute: {CPU: "2"}
    substituteFrom: [{kind: ConfigMap, name: settings}, {kind: Secret, name: absent, optional: true}]
---
` + kustomization("settings", "settings") + "-- settings/s.yaml --\n{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: flux-system}, data: {CPU: '1', TAG: v5}}\n" +
			strings.NewReplacer("100m", `"${CPU}"`, "app:1", "app:${TAG}-$${KEPT}", "replicas: 1", `replicas: "${N:=3}"`).Replace(apps),
			want: []string{`"cpu":2`, `"replicas":3`, "app:v5-${KEPT}", "replicas at apps/web.yaml:5:3, cpu at entry.yaml:8:"}},
		{name: "substitution can be disabled", files: entry + kustomization("apps", "apps") + "  postBuild: {substitute: {A: b}}\n" +
			strings.Replace(apps, "{name: web}", "{name: web, annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled, a: '${A}'}}", 1),
			want: []string{`"a":"${A}"`}},
		{name: "an encrypted value that does not bear on scheduling", files: entry + kustomization("apps", "apps") + "  postBuild: {substituteFrom: [{kind: Secret, name: secrets}]}\n" + secret +
			variable("cpu: 1}}, env: [{name: A, value: '${WORD}'}]"), want: []string{"Deployment default/web"}},
		{name: "an encrypted request", files: entry + kustomization("apps", "apps") + "  postBuild: {substituteFrom: [{kind: Secret, name: secrets}]}\n" + secret +
			variable("cpu: '${WORD}'}}") + "-- apps/other.yaml --\n" + strings.Replace(webDeployment, "web", "other", 1),
			want:    []string{"not checked: entry.yaml:12:", "the encrypted value WORD of Secret flux-system/secrets sets spec.template.spec.containers.resources.requests.cpu of Deployment web", "Deployment default/other"},
			wantNot: []string{"Deployment default/web"}},
		{name: "a default that the cluster may override", files: entry + kustomization("apps", "apps") + "  postBuild: {substituteFrom: [{kind: ConfigMap, name: live}]}\n" + variable("cpu: '${CPU:=1}'}}"),
			want: []string{"not checked: apps/web.yaml:8:", "only its default was checked", `"cpu":1`}},
		{name: "such a default after another variable", files: entry + kustomization("apps", "apps") + "  postBuild: {substitute: {WHOLE: '1'}, substituteFrom: [{kind: ConfigMap, name: live}]}\n" +
			variable("cpu: '${WHOLE}.${TENTHS:=5}'}}"), want: []string{"not checked: apps/web.yaml:8:", "the variable TENTHS"}},
		{name: "a chart in an artifact of copied folders", files: entry + strings.Replace(helmRelease("web"), "GitRepository, name: flux-system", "ExternalArtifact, name: charts", 1) + "---\n" +
			object("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "g", "flux-system") + `  sources: [{alias: repo, kind: GitRepository, name: flux-system}]
  artifacts: [{name: charts, copy: [{from: "@repo/charts/**", to: "@artifact/charts/"}]}]
` + webChart, want: []string{"not checked: entry.yaml:5:", "its chart is an ExternalArtifact"}},
		{name: "a remote base hides nothing else", files: entry + kustomization("apps", "apps") + apps + "-- apps/kustomization.yaml --\nresources:\n- web.yaml\n- " + filetest.ForbiddenServer(t) + "/x.yaml\ngenerators: [ksops.yaml]\n" +
			"-- apps/ksops.yaml --\n{apiVersion: viaduct.ai/v1, kind: ksops, metadata: {name: s}}\n",
			want: []string{"not checked: apps/kustomization.yaml:3:3", "is remote", "the Kustomize plugin ksops", "Deployment default/web"}},
		{name: "a remote component or patch is not fetched", files: entry + kustomization("apps", "apps") + "  components: ['" + filetest.ForbiddenServer(t) + "/c']\n  patches: [{path: '" + filetest.ForbiddenServer(t) + "/p'}]\n" + apps,
			want: []string{"not checked: ", "/c is remote", "/p is remote"}},
		{name: "another repository", files: entry + strings.Replace(kustomization("apps", "apps"), "name: flux-system}", "name: other}", 1) + source("GitRepository", "other", "flux-system") + "  url: https://me:secret@git.example.com/other\n" + apps,
			want: []string{"not checked: entry.yaml:12:8", "--repo https://git.example.com/other=DIR"}, wantNot: []string{"Deployment", "secret"}},
		{name: "an artifact of copied folders", files: entry + strings.Replace(kustomization("apps", "./prod"), "GitRepository, name: flux-system", "ExternalArtifact, name: apps", 1) + "---\n" +
			object("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "g", "flux-system") + `  sources: [{alias: repo, kind: GitRepository, name: flux-system}]
  artifacts:
    - name: apps
      copy:
        - {from: "@repo/apps/**", to: "@artifact/base/", exclude: ["*.draft.yaml"]}
        - {from: "@repo/overlay.yaml", to: "@artifact/prod/inner/kustomization.yaml"}
` + apps + "-- overlay.yaml --\n{resources: [../../base/web.yaml], namespace: shop}\n",
			want: []string{"Deployment shop/web", "replicas at apps/web.yaml:5:3"}},
		{name: "dependsOn waits for what a Kustomization waits for", files: entry + kustomization("apps", "apps") + "  dependsOn: [{name: infra}]\n---\n" + kustomization("infra", "infra") + "  wait: true\n" + apps + webChart +
			"-- infra/a.yaml --\n" + helmRelease("second") + "  dependsOn: [{name: first}]\n---\n" + helmRelease("first"),
			want: []string{"shop/first by Helm shop/first stage 0", "shop/second by Helm shop/second stage 1", "default/web by Flux flux-system/apps stage 2"}},
		{name: "dependsOn something absent", files: entry + kustomization("apps", "apps") + "  dependsOn: [{name: infar}]\n" + apps,
			want: []string{"not checked: entry.yaml:7:15: apps: it depends on Kustomization flux-system/infar", "Deployment default/web"}},
		{name: "a cycle of dependsOn", files: entry + kustomization("a", "apps") + "  dependsOn: [{name: b}]\n---\n" + kustomization("b", "apps") + "  dependsOn: [{name: a}]\n" + apps,
			want: []string{"error: entry.yaml:15:3: these wait for one another in a cycle, so Flux applies none: Kustomization flux-system/a → Kustomization flux-system/b → Kustomization flux-system/a"}},
		{name: "a cycle of paths", files: entry + kustomization("a", "a") + "-- a/b.yaml --\n" + kustomization("b", "b") + "-- b/a.yaml --\n" + kustomization("a", "a"),
			want: []string{"error: b/a.yaml:1:1: these deploy one another in a cycle"}},
		{name: "nesting with no end", files: entry + kustomization("k", "a") + "  postBuild: {substitute: {N: x}}\n-- a/k.yaml --\n" + kustomization("'${N}'", "a") + "  postBuild: {substitute: {N: '${N}x'}}\n",
			want: []string{"error: a/k.yaml:1:1: ", "nested deeper than the limit of 20 levels"}},
		{name: "one that deploys itself patches its neighbours", files: entry + kustomization("apps", "apps") + "---\n" + kustomization("flux-system", "./") +
			"  patches: [{target: {name: apps}, patch: '- {op: add, path: /spec/targetNamespace, value: shop}'}]\n-- kustomization.yaml --\nresources: [entry.yaml]\n" + apps,
			want: []string{"Deployment shop/web"}, wantNot: []string{"default/web", "Kustomization flux-system/apps\n"}},
		{name: "a stand-in", files: entry + strings.Replace(kustomization("apps", "apps"), "{name: apps,", "{name: apps, annotations: {sched-test/ignore: unsimulated},", 1) + apps, wantNot: []string{"Deployment"}},
		{name: "a typo", files: entry + kustomization("apps", "apps") + "  targetNamespce: shop\n" + apps, want: []string{`error: entry.yaml:7:3: Kustomization flux-system/apps: unknown field "targetNamespce"; did you mean "targetNamespace"?`}},
		{name: "a missing path", files: entry + kustomization("apps", "aps") + apps, want: []string{`error: entry.yaml:5:9: cannot read aps`, `did you mean "apps"?`}},
	})
}

func TestHelmReleases(t *testing.T) {
	secret := strings.Replace(encryptedSecret, "NAMESPACE", "shop", 1)
	from := func(target string) string {
		return entry + helmRelease("till") + "  valuesFrom: [{kind: Secret, name: secrets, valuesKey: WORD, targetPath: " + target + "}]\n" + secret + webChart
	}
	run(t, []example{
		{name: "values win over valuesFrom", files: entry + helmRelease("till") + `  targetNamespace: prod
  valuesFrom:
    - {kind: ConfigMap, name: v}
    - {kind: Secret, name: s, valuesKey: g, targetPath: greeting}
    - {kind: ConfigMap, name: absent, optional: true}
  values:
    replicas: 3
---
apiVersion: v1
kind: ConfigMap
metadata: {name: v, namespace: shop}
data:
  values.yaml: |
    replicas: 2
    cpu: 4
---
{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: shop}, data: {g: aGk=}}
` + webChart, want: []string{"Deployment prod/prod-till by Helm prod/prod-till", `"replicas":3`, `"cpu":4`, `"value":"hi"`, "replicas at entry.yaml:12:5, cpu at entry.yaml:20:5"}},
		{name: "a post-renderer", files: entry + helmRelease("till") + `  releaseName: pos
  postRenderers:
    - kustomize:
        images: [{name: app, newTag: "3"}]
        patches:
          - patch: |
              apiVersion: apps/v1
              kind: Deployment
              metadata: {name: pos}
              spec:
                replicas: 6
` + webChart, want: []string{"Deployment shop/pos", `"image":"app:3"`, "replicas at entry.yaml:16:17, cpu at charts/web/values.yaml:2:1"}},
		{name: "valuesFiles replace the defaults", files: entry + strings.Replace(helmRelease("till"), "{chart:", "{valuesFiles: [big.yaml], chart:", 1) + webChart + "-- big.yaml --\ncpu: 5\n",
			want: []string{`"cpu":5`, `"replicas":0`}},
		{name: "a HelmChart", files: entry + object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "till", "shop") + "  chartRef: {kind: HelmChart, name: web}\n" + source("HelmChart", "web", "shop") +
			"  chart: charts/web\n  sourceRef: {kind: GitRepository, name: ours}\n" + source("GitRepository", "ours", "shop") + "  url: ssh://git@git.example.com:22/acme/fleet\n" + webChart,
			want: []string{"Deployment shop/till"}},
		{name: "a long name", files: entry + helmRelease("release-name-with-very-long-name-which-is-longer-than-53-characters") + webChart, want: []string{"Deployment shop/release-name-with-very-long-name-which-i-788ca0d0d7b0"}},
		{name: "an OCI chart that is not pulled", files: entry + object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "till", "shop") + "  chartRef: {kind: OCIRepository, name: web}\n" + source("OCIRepository", "web", "shop") +
			"  url: oci://registry.example.com/charts/web\n  ref: {semver: 1.x}\n---\n" + helmRelease("other") + webChart,
			want: []string{"not checked: entry.yaml:1:1: till: the chart web 1.x from oci://registry.example.com/charts has not been pulled; run `sched-test pull`", "Deployment shop/other"}},
		{name: "an encrypted greeting", files: from("greeting"), want: []string{"Deployment shop/till"}},
		{name: "an encrypted request", files: from("cpu"), want: []string{"not checked: ", "sets spec.template.spec.containers.resources.requests.cpu"}, wantNot: []string{"Deployment shop"}},
		{name: "an encrypted number that leaves no trace", files: from("replicas"), want: []string{"not checked: ", "bears on the scheduling of Deployment till"}, wantNot: []string{"Deployment shop"}},
		{name: "an encrypted switch", files: from("worker"), want: []string{"not checked: ", "bears on the scheduling of Pod worker", "Deployment shop/till"}, wantNot: []string{"Pod shop"}},
		{name: "encrypted values", files: entry + helmRelease("till") + "  valuesFrom: [{kind: Secret, name: secrets}]\n" + secret + webChart,
			want: []string{"not checked: entry.yaml:6:16", "could set any value", "Deployment shop/till"}},
		{name: "a variable with no Kustomization", files: entry + helmRelease("till") + "  values: {cpu: '${CPU}'}\n" + webChart, want: []string{"not checked: entry.yaml:6:", "${CPU}, whose Kustomization is not among the manifests"}},
		{name: "an encrypted file that shows its keys", files: entry + kustomization("apps", "apps") + webChart + "-- apps/r.yaml --\n" + helmRelease("till") + "  valuesFrom: [{kind: Secret, name: s}]\n" +
			"-- apps/kustomization.yaml --\n{namespace: shop, resources: [r.yaml], secretGenerator: [{name: s, files: [values.yaml], options: {disableNameSuffixHash: true}}]}\n" +
			"-- apps/values.yaml --\ncpu: 3\ngreeting: ENC[AES256_GCM,data:abc,type:str]\nsops: {version: 3.9.0}\n", want: []string{`"cpu":3`}},
		{name: "an unknown value hides no error", files: entry + helmRelease("till") + "  values: {greeting: '${A}', cpu: lots}\n" + webChart, want: []string{"error: entry.yaml:6:"}},
		{name: "an API that the chart cannot do without", files: entry + helmRelease("till") + webChart +
			"-- charts/web/templates/need.yaml --\n{{ if not (.Capabilities.APIVersions.Has \"example.com/v1\") }}{{ fail \"no\" }}{{ end }}\n", want: []string{"Deployment shop/till"}},
		{name: "an API that the repository uses", files: entry + helmRelease("till") + "---\n{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}}\n" + webChart +
			"-- charts/web/templates/more.yaml --\n{{ if .Capabilities.APIVersions.Has \"example.com/v1\" }}{apiVersion: v1, kind: Pod, metadata: {name: seen}}{{ end }}\n", want: []string{"Pod shop/seen"}},
	})
}
