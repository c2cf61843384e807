package gitops

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/load/chartstore"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/helm"
)

const helmReleaseFields = "chart chartRef commonMetadata dependsOn driftDetection healthCheckExprs install interval kubeConfig maxHistory persistentClient " +
	"postRenderStrategy postRenderers releaseName rollback serviceAccountName storageNamespace suspend targetNamespace test timeout uninstall upgrade " +
	"values valuesFrom waitStrategy"

func helmReleaseReferences(d *deployer) []api.Key {
	return append(d.dataReferences(d.spec.Get("valuesFrom")), d.sourceReference(cmp.Or(d.spec.Get("chartRef"), d.spec.Get("chart", "spec", "sourceRef")))...)
}

// followHelmRelease follows helm-controller's helmrelease_controller.go.
func followHelmRelease(d *deployer) {
	if d.parent == nil {
		d.hideVariables(d.spec.Get("values"))
	}
	release := helm.Release{Name: d.releaseName(), Namespace: cmp.Or(d.spec.Get("targetNamespace").Str(), d.object.Namespace), Owner: d.owner(), OnlyIfChanged: true, AssumeAPI: true}
	release.SkipSchema = d.spec.Get("install", "disableSchemaValidation").IsTrue() || d.spec.Get("upgrade", "disableSchemaValidation").IsTrue()
	if !d.findChart(&release) {
		d.readValues() // a change to them touches what is not checked
		return
	}
	result := d.renderWithUnknowns(release, d.readValues())
	d.skipMissing(release, result)
	d.origin = release.Origin(result)
	action := "install"
	if result.Upgrade {
		action = "upgrade"
	}
	if d.spec.Get(action, "disableHooks").IsTrue() {
		result.Docs = slices.DeleteFunc(result.Docs, helm.IsHook)
	}
	d.add(d.postRender(result.Docs), release.Namespace)
}

// releaseName follows GetReleaseName in helmrelease_types.go, and ShortenName in internal/release.
func (d *deployer) releaseName() string {
	name := cmp.Or(d.spec.Get("releaseName").Str(), strings.TrimPrefix(d.spec.Get("targetNamespace").Str()+"-"+d.object.Name, "-"))
	if len(name) > 53 {
		return fmt.Sprintf("%s-%.6x", name[:40], sha256.Sum256([]byte(name)))
	}
	return name
}

func (d *deployer) findChart(release *helm.Release) (found bool) {
	ref := d.spec.Get("chartRef")
	if (ref == nil) == (d.spec.Get("chart") == nil) {
		d.errorf(d.spec.KeyPos(), "it needs one of chart and chartRef")
		return false
	}
	if ref == nil {
		d.checkFields(d.spec.Get("chart"), "metadata spec")
		return d.findChartInSource(release, d.need(d.spec.Get("chart"), "spec"), d.object.Namespace)
	}
	key := fluxKey(fluxSourceGroup, ref, d.object.Namespace)
	if key.Kind == "ExternalArtifact" {
		d.skipExternalChart(ref)
		return false
	}
	spec := d.sourceSpec(ref, key)
	if spec == nil || key.Kind == "HelmChart" {
		return d.findChartInSource(release, spec, key.Namespace)
	}
	url := d.need(spec, "url")
	if url == nil {
		return false
	}
	repository, name := path.Split(strings.TrimRight(url.Text, "/"))
	remote := chartstore.NewRef(repository, name, cmp.Or(spec.Get("ref", "digest").Str(), spec.Get("ref", "semver").Str(), spec.Get("ref", "tag").Str(), "latest"))
	remote.TagFilter = spec.Get("ref", "semverFilter").Str()
	release.Chart.Pos = d.object.Pos
	d.useRemoteChart(release, remote)
	return true
}

// findChartInSource reads the spec of a HelmChart, which is nil if it has been reported.
func (d *deployer) findChartInSource(release *helm.Release, spec *document.Node, namespace string) (found bool) {
	if spec == nil {
		return false
	}
	d.checkFields(spec, "chart ignoreMissingValuesFiles interval reconcileStrategy sourceRef suspend valuesFile valuesFiles verify version")
	name, ref := d.need(spec, "chart"), d.need(spec, "sourceRef")
	if name == nil || ref == nil {
		return false
	}
	release.Chart.Pos = d.object.Pos
	files, optional := slices.Concat(spec.Get("valuesFile").Each(), spec.Get("valuesFiles").Each()), spec.Get("ignoreMissingValuesFiles").IsTrue()
	if key := fluxKey(fluxSourceGroup, ref, namespace); key.Kind == "HelmRepository" {
		repository := d.sourceSpec(ref, key)
		if repository == nil || d.need(repository, "url") == nil {
			return false
		}
		d.useRemoteChart(release, chartstore.NewRef(repository.Get("url").Text, name.Text, spec.Get("version").Str()))
		for _, file := range files {
			release.Defaults = append(release.Defaults, helm.FileOfChart(file, optional))
		}
		return true
	}
	source, found := d.artifactOf(ref, namespace)
	if source.files != nil {
		d.skipExternalChart(ref)
		return false
	}
	release.Chart = disk.Path{Pos: name.Pos(), Path: inside(source.root, name.Text)}
	for _, file := range files {
		if path := inside(source.root, file.Text); !optional || disk.Exists(path) {
			release.Defaults = append(release.Defaults, helm.File(disk.Path{Pos: file.Pos(), Path: path}))
		}
	}
	return found
}

func (d *deployer) skipExternalChart(ref *document.Node) {
	d.skip(ref.KeyPos(), "its chart is an ExternalArtifact, which is made in the cluster", "add the rendered chart to the manifests")
}

// postRender follows BuildPostRenderers in helm-controller's internal/postrender.
func (d *deployer) postRender(docs []*document.Node) []*document.Node {
	var hooks []*document.Node
	if d.spec.Get("postRenderStrategy").Str() == "nohooks" {
		hooks = slices.DeleteFunc(slices.Clone(docs), func(doc *document.Node) bool { return !helm.IsHook(doc) })
		docs = slices.DeleteFunc(docs, helm.IsHook)
	}
	for i, renderer := range d.spec.Get("postRenderers").Each() {
		d.checkFields(renderer, "kustomize")
		if edits := renderer.Get("kustomize"); edits != nil {
			d.checkFields(edits, "patches images")
			docs = d.x.Kustomize.Transform(&d.Reader, fmt.Sprint(d.owner(), i), docs, d.patchesAndImages(edits), edits)
		}
	}
	return append(withCommonMetadata(docs, d.spec), hooks...)
}
