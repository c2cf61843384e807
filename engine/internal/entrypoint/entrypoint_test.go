package entrypoint

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/testing/filetest"
)

func TestFind(t *testing.T) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: []}}\n"
	kustomization := func(name, path string) string {
		return fmt.Sprintf("{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: %s}, spec: {path: %s, sourceRef: {kind: GitRepository, name: flux-system}}}\n", name, path)
	}
	const application = "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, spec: {source: {repoURL: x, chart: c}}}\n"
	for files, want := range map[string]string{
		"-- README.md --\n-- .github/x.yaml --\n" + pod: "[]",
		"-- base/kustomization.yaml --\nresources: [p.yaml]\n-- base/p.yaml --\n" + pod + "-- envs/prod/kustomization.yaml --\nresources: [../../base]\n" +
			"-- chart/Chart.yaml --\n{apiVersion: v2, name: web, version: 1.0.0}\n-- lib/Chart.yaml --\n{name: lib, type: library}\n-- k8s/p.yaml --\n" + pod + "-- k8s/more/p.yaml --\n" + pod: "[{chart chart web} {kustomization envs/prod } {manifests k8s }]",
		"-- clusters/prod/flux-system/gotk-sync.yaml --\n" + kustomization("flux-system", "clusters/prod") + "-- clusters/prod/apps.yaml --\n" + kustomization("apps", "apps") +
			"-- apps/ks.yaml --\n" + kustomization("web", "web") + "-- web/p.yaml --\n" + pod + "-- unused/r.yaml --\n{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: r}}\n-- clusters/test/apps.yaml --\n" + kustomization("apps", "apps"): "[{Flux clusters/prod } {Flux clusters/test }]",
		"-- root.yaml --\n" + application + "-- apps/Chart.yaml --\n{apiVersion: v2, name: apps, version: 1.0.0}\n-- apps/templates/a.yaml --\n" + application: "[{Argo CD apps apps} {Argo CD root.yaml }]",
	} {
		filetest.InFolder(t, files)
		found, err := Find(".")
		if got := filepath.ToSlash(fmt.Sprint(found)); got != want || err != nil {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}
