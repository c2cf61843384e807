package kustomize

import (
	"cmp"
	"encoding/json"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedtest/sched-test/engine/internal/load/chartstore"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/helm"
)

// inflateCharts turns helmCharts into resources. It follows Kustomize's HelmChartInflationGenerator,
// which would run the helm program.
func (d *offlineDisk) inflateCharts(k *kustomization) {
	if len(k.HelmCharts) == 0 {
		return
	}
	var written []*document.Node
	if docs, _ := document.Parse(k.text, k.file); len(docs) > 0 {
		written = docs[0].Get("helmCharts").Each()
	}
	for i, chart := range k.HelmCharts {
		at := document.At(k.pos("helmChart"))
		if i < len(written) {
			at = written[i]
		}
		result := d.renderer.Render(&d.Reader, d.releaseOf(k, chart, at))
		for _, ref := range result.Missing {
			d.skipped = append(d.skipped, Skipped{at.Pos(), chartstore.NotPulled(ref), chartstore.PullRemedy})
		}
		for i, doc := range result.Docs {
			// Kustomize leaves the namespace of such objects to Helm.
			if chart.Namespace != "" {
				result.Docs[i] = document.Merge(doc, doc.New("", document.String, "true").Under("metadata", "annotations", konfig.HelmGeneratedAnnotation))
			}
		}
		d.addResource(k, result.Docs)
	}
	k.HelmCharts, k.HelmGlobals = nil, nil
}

func (d *offlineDisk) releaseOf(k *kustomization, chart types.HelmChart, at *document.Node) helm.Release {
	beside := func(entry string) disk.Path { return disk.Path{Pos: at.Pos(), Path: d.shown(k.beside(entry))} }
	home := types.HelmDefaultHome
	if k.HelmGlobals != nil {
		home = cmp.Or(k.HelmGlobals.ChartHome, home)
	}
	if chart.Version != "" && chart.Repo != "" {
		home = filepath.Join(home, chart.Name+"-"+chart.Version)
	}
	release := helm.Release{
		Chart: beside(filepath.Join(home, chart.Name)), Name: cmp.Or(chart.NameTemplate, chart.ReleaseName, "release-name"), Namespace: cmp.Or(chart.Namespace, k.Namespace),
		Owner: "kustomization " + d.ID, KubeVersion: chart.KubeVersion, APIVersions: chart.ApiVersions, OnlyIfChanged: true, Template: true, NoHooks: chart.SkipHooks,
	}
	if chart.Repo != "" && !helm.IsChart(release.Chart.Path) {
		release.Remote = chartstore.NewRef(chart.Repo, chart.Name, chart.Version)
	}
	file := helm.FileOfChart(at.New("", document.String, "values.yaml"), true)
	if chart.ValuesFile != "" {
		file = helm.File(beside(chart.ValuesFile))
	}
	inline := helm.Tree(cmp.Or(at.Get("valuesInline"), inlineValues(chart, at)))
	switch {
	case chart.ValuesMerge == "merge":
		release.Values = []helm.Values{inline, file}
	case chart.ValuesFile == "" || chart.ValuesMerge == "replace" && len(chart.ValuesInline) > 0:
		release.Values = []helm.Values{inline}
	default:
		release.Values = []helm.Values{file, inline}
	}
	for _, additional := range chart.AdditionalValuesFiles {
		release.Values = append(release.Values, helm.File(beside(additional)))
	}
	return release
}

// inlineValues serves the older helmChartInflationGenerator, which writes them under another key.
func inlineValues(chart types.HelmChart, at *document.Node) *document.Node {
	text, _ := json.Marshal(chart.ValuesInline) // they were JSON
	tree, _ := document.ParseJSON(text, at.Pos())
	tree.MoveTo(at.Pos())
	return tree
}
