package gitops_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/testing/filetest"
)

const repositoryURL = "https://git.example.com/acme/fleet.git"

const webChart = `
-- charts/web/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0}
-- charts/web/values.yaml --
replicas: 1
cpu: 100m
greeting: hello
worker: false
-- charts/web/templates/web.yaml --
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas | int }}
  template:
    spec:
      containers:
        - name: main
          image: app:1
          env: [{name: GREETING, value: {{ quote .Values.greeting }} }]
          resources:
            requests:
              cpu: {{ .Values.cpu }}
{{- if .Values.worker }}
---
{apiVersion: v1, kind: Pod, metadata: {name: worker}, spec: {containers: [{name: main}]}}
{{- end }}
`

const webDeployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  template:
    spec:
      containers: [{name: main, image: "app:1", resources: {requests: {cpu: 100m}}}]
`

// example is a repository whose entry point is entry.yaml, and what reading it must and must not give.
type example struct {
	name, files   string
	destination   string
	want, wantNot []string
}

func run(t *testing.T, examples []example) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			filetest.InFolder(t, strings.NewReplacer("repoURL", "repoURL", "URL", repositoryURL).Replace(e.files))
			settings := scenario.Settings{Repositories: []string{repositoryURL + "=."}, Destination: e.destination}
			head, _ := scenario.Change{Settings: settings, Head: scenario.Manifests{Sources: []string{"entry.yaml"}}}.Read()
			expect(t, head, e.want, e.wantNot)
		})
	}
}

// expect holds a side to no error and nothing unchecked, unless want has some.
func expect(t *testing.T, side scenario.Side, want, wantNot []string) {
	t.Helper()
	got := describe(side)
	for _, text := range want {
		filetest.Contains(t, got, text)
	}
	for _, label := range []string{"error", "not checked"} {
		if !slices.ContainsFunc(want, func(text string) bool { return strings.HasPrefix(text, label) }) {
			wantNot = append(wantNot, "\n"+label)
		}
	}
	for _, text := range wantNot {
		if strings.Contains(got, text) {
			t.Errorf("got %s\nwant no %q", got, text)
		}
	}
}

func describe(side scenario.Side) string {
	var out strings.Builder
	for _, item := range side.Start {
		o := item.Object
		fmt.Fprintf(&out, "\n%s %s/%s", o.Kind, o.Namespace, o.Name)
		if o.Origin != nil {
			fmt.Fprintf(&out, " by %s %s stage %d upgrade %v unchanged %v", o.Origin.Tool, o.Origin.Name, o.Origin.Stage, o.Origin.Upgrade, o.Origin.Unchanged)
		}
		if o.Kind == "Deployment" {
			fmt.Fprintf(&out, "\n  replicas at %s, cpu at %s\n  %s", o.Locate("spec.replicas"), o.Locate("spec.template.spec.containers[0].resources.requests.cpu"), o.Raw)
		}
	}
	for _, u := range side.Unchecked {
		fmt.Fprintf(&out, "\nnot checked: %s: %s: %s; %s", u.Pos, u.Key.Name, u.Reason, u.Remedy)
	}
	for _, e := range side.Errs {
		fmt.Fprintf(&out, "\nerror: %v", e)
	}
	return filepath.ToSlash(out.String())
}

// object starts a document whose spec follows, from its fifth line on and indented by two.
func object(apiVersion, kind, name, namespace string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s, namespace: %s}\nspec:\n", apiVersion, kind, name, namespace)
}

func kustomization(name, path string) string {
	return object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, "flux-system") +
		"  path: " + path + "\n  sourceRef: {kind: GitRepository, name: flux-system}\n"
}

func helmRelease(name string) string {
	return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, "shop") +
		"  chart: {spec: {chart: ./charts/web, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}\n"
}

func source(kind, name, namespace string) string {
	return "---\n" + object("source.toolkit.fluxcd.io/v1", kind, name, namespace)
}

func application(name string) string {
	return object("argoproj.io/v1alpha1", "Application", name, "argocd") + "  destination: {name: in-cluster, namespace: shop}\n"
}

const entry = "-- entry.yaml --\n"
