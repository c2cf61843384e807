package engine_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	helmengine "helm.sh/helm/v4/pkg/engine"

	"github.com/schedtest/sched-test/engine"
)

const releaseCount = 200

// writeFleet writes a Flux repository into a folder: ten Kustomizations of twenty releases each.
// The first release has one replica more if it is changed.
func writeFleet(b *testing.B, root string, changed bool) {
	files := map[string]string{}
	for i := range releaseCount {
		team, replicas := fmt.Sprint("team-", i%10), 1
		if changed && i == 0 {
			replicas++
		}
		files["clusters/prod/"+team+".yaml"] = fmt.Sprintf("apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: %s, namespace: flux-system}\n"+
			"spec: {path: apps/%[1]s, targetNamespace: %[1]s, sourceRef: {kind: GitRepository, name: flux-system}}\n", team)
		files[fmt.Sprintf("apps/%s/app-%d.yaml", team, i)] = fmt.Sprintf("apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: app-%d}\nspec:\n"+
			"  chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}\n  values: {replicaCount: %d, resources: {requests: {cpu: 100m, memory: 64Mi}}}\n", i, replicas)
	}
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			b.Fatal(err)
		}
	}
	// The chart is what `helm create` writes, or else the one that FLEET_CHART names.
	_, err := chartutil.Create("chart", root)
	if folder := os.Getenv("FLEET_CHART"); folder != "" {
		err = errors.Join(os.RemoveAll(filepath.Join(root, "chart")), os.CopyFS(filepath.Join(root, "chart"), os.DirFS(folder)))
	}
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkFleet sets a check of 200 releases, of which one changed, beside rendering each of them
// once with Helm's library: load, render and nothing more, one after another.
func BenchmarkFleet(b *testing.B) {
	b.Chdir(b.TempDir())
	writeFleet(b, ".base", false)
	writeFleet(b, ".", true)
	if err := os.WriteFile("cluster.yaml", []byte("{apiVersion: sched-test/v1, kind: Cluster, nodes: {name: node, count: 10, cpu: 16}}"), 0o600); err != nil {
		b.Fatal(err)
	}
	b.Run("render", func(b *testing.B) {
		for b.Loop() {
			for i := range releaseCount {
				renderWithHelm(b, fmt.Sprint("app-", i))
			}
		}
	})
	for _, ties := range []engine.TieMode{engine.TiesFirst, engine.TiesSearch} {
		b.Run("check/"+string(ties), func(b *testing.B) {
			change := engine.Change{Cluster: []string{"cluster.yaml"}, Manifests: []string{"clusters/prod"}, Base: []string{".base/clusters/prod"}}
			for b.Loop() {
				if result := engine.Check(b.Context(), change, engine.Options{Ties: ties, OmitSteps: true}); result.Status != engine.Pass || len(result.Unchecked) > 0 {
					b.Fatalf("%+v", result)
				}
			}
		})
	}
}

func renderWithHelm(b *testing.B, name string) {
	chart, err := loader.Load("chart")
	if err != nil {
		b.Fatal(err)
	}
	values := map[string]any{"resources": map[string]any{"requests": map[string]any{"cpu": "100m", "memory": "64Mi"}}}
	scope, err := commonutil.ToRenderValues(chart, values, common.ReleaseOptions{Name: name, Namespace: "default", IsInstall: true}, common.DefaultCapabilities)
	if err == nil {
		_, err = helmengine.Engine{}.RenderWithContext(b.Context(), chart, scope)
	}
	if err != nil {
		b.Fatal(err)
	}
}
