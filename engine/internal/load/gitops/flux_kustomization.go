package gitops

import (
	"bytes"
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/kustomize"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

const kustomizationFields = "buildMetadata commonMetadata components decryption deletionPolicy dependsOn force healthCheckExprs healthChecks ignore " +
	"ignoreMissingComponents images interval kubeConfig namePrefix nameSuffix patches path postBuild prune retryInterval serviceAccountName " +
	"sourceRef suspend targetNamespace timeout wait"

func kustomizationReferences(d *deployer) []api.Key {
	return append(d.dataReferences(d.spec.Get("postBuild", "substituteFrom")), d.sourceReference(d.spec.Get("sourceRef"))...)
}

// followKustomization follows build in kustomize-controller's kustomization_controller.go.
func followKustomization(d *deployer) {
	d.origin.Prune = d.spec.Get("prune").IsTrue()
	ref := d.need(d.spec, "sourceRef")
	if ref == nil {
		return
	}
	source, found := d.artifactOf(ref, d.object.Namespace)
	if !found {
		return
	}
	folder := disk.Path{Pos: cmp.Or(d.spec.Get("path"), d.spec).Pos(), Path: inside(source.root, d.spec.Get("path").Str())}
	target := kustomize.Target{Folder: folder, ID: d.owner(), Root: source.root, Artifact: source.files, Edits: d.spec}
	if source.files != nil {
		target.Resources = d.scanArtifact(source, folder)
	} else if disk.IsFolder(folder.Path) && kustomize.FileIn(folder.Path) == "" {
		target.Resources = d.scanFolder(source, folder)
	}
	if target.Edit = d.kustomizationEdit(source, folder.Path); len(d.Errs) > 0 {
		return
	}
	docs := d.substitute(d.build(target))
	d.add(withCommonMetadata(docs, d.spec), "")
}

// kustomizationEdit follows GenerateManifest in fluxcd/pkg's kustomize_generator.go.
func (d *deployer) kustomizationEdit(source artifact, folder string) func(*types.Kustomization) {
	patch := d.patchesAndImages(d.spec)
	components := slices.DeleteFunc(d.spec.Get("components").Texts(), func(component string) bool {
		return d.spec.Get("ignoreMissingComponents").IsTrue() && !source.hasFolder(filepath.Join(folder, component))
	})
	return func(k *types.Kustomization) {
		k.Namespace = cmp.Or(d.spec.Get("targetNamespace").Str(), k.Namespace)
		k.NamePrefix, k.NameSuffix = cmp.Or(d.spec.Get("namePrefix").Str(), k.NamePrefix), cmp.Or(d.spec.Get("nameSuffix").Str(), k.NameSuffix)
		k.Components = append(k.Components, components...)
		patch(k)
	}
}

// patchesAndImages reads the fields that a Kustomization and a post-renderer share.
func (d *deployer) patchesAndImages(holder *document.Node) func(*types.Kustomization) {
	patches := d.patches(holder)
	var images []types.Image
	for _, image := range holder.Get("images").Each() {
		d.checkFields(image, "digest name newName newTag")
	}
	d.decode(holder.Get("images"), &images)
	// The beta versions of both kinds had these too.
	for _, patch := range holder.Get("patchesStrategicMerge").Each() {
		patches = append(patches, types.Patch{Patch: string(patch.JSON())})
	}
	for _, written := range holder.Get("patchesJson6902").Each() {
		if operations := d.need(written, "patch"); operations != nil {
			patch := types.Patch{Patch: string(operations.JSON())}
			d.decode(written.Get("target"), &patch.Target)
			patches = append(patches, patch)
		}
	}
	return func(k *types.Kustomization) {
		k.Patches = append(k.Patches, patches...)
		for _, image := range images {
			kustomize.SetImage(k, image)
		}
	}
}

func (d *deployer) patches(holder *document.Node) (patches []types.Patch) {
	for _, patch := range holder.Get("patches").Each() {
		d.checkFields(patch, "options patch path target")
		d.checkFields(patch.Get("target"), "annotationSelector group kind labelSelector name namespace version")
	}
	d.decode(holder.Get("patches"), &patches)
	return patches
}

func (a artifact) hasFolder(folder string) bool {
	if a.files == nil {
		return disk.IsFolder(folder)
	}
	for file := range a.files {
		if disk.Within(folder, filepath.FromSlash(file)) {
			return true
		}
	}
	return false
}

func isFluxManifest(file string) bool {
	return filepath.Ext(file) == ".yaml" || filepath.Ext(file) == ".yml"
}

// scanFolder follows scanManifests in the same file: it lists the YAML files under a folder, and
// the folders that have a kustomization of their own.
func (d *deployer) scanFolder(source artifact, folder disk.Path) (resources []string) {
	ignored := d.ignored(source, folder.Path)
	err := disk.Walk(folder.Path, func(file string, isFolder bool) bool {
		relative, _ := filepath.Rel(folder.Path, file)
		switch {
		case ignored(file, isFolder):
		case isFolder && kustomize.FileIn(file) == "":
			d.Inputs = append(d.Inputs, file)
			return true
		case isFolder || isFluxManifest(file) && !isOwnFile(file):
			resources = append(resources, relative)
		}
		return false
	})
	if err != nil {
		d.errorf(folder.Pos, "%v", err)
	}
	return resources
}

// isOwnFile reports a scenario or a Cluster file, which may lie among manifests here as in any folder.
func isOwnFile(file string) bool {
	text, _ := disk.ReadText(file)
	if !bytes.Contains(text, []byte("sched-test/v")) {
		return false
	}
	docs, _ := document.Parse(text, file)
	return len(docs) > 0 && manifest.IsOwn(docs[0])
}

// scanArtifact is scanFolder for files that are not together on disk.
func (d *deployer) scanArtifact(source artifact, folder disk.Path) (resources []string) {
	if !source.hasFolder(folder.Path) {
		d.errorf(folder.Pos, "its source has no folder %s", document.Shorten(d.spec.Get("path").Str()))
	}
	var kustomized []string
	for file := range source.files {
		if kustomize.IsFile(file) && disk.Within(folder.Path, filepath.FromSlash(file)) {
			kustomized = append(kustomized, filepath.Dir(filepath.FromSlash(file)))
		}
	}
	slices.Sort(kustomized)
	for _, file := range slices.Sorted(maps.Keys(source.files)) {
		file = filepath.FromSlash(file)
		if i := slices.IndexFunc(kustomized, func(outer string) bool { return disk.Within(outer, file) }); i >= 0 {
			file = kustomized[i]
		} else if !isFluxManifest(file) || !disk.Within(folder.Path, file) {
			continue
		}
		relative, _ := filepath.Rel(folder.Path, file)
		resources = append(resources, relative)
	}
	return slices.Compact(resources)
}

// withCommonMetadata sets labels and annotations on the objects themselves, and not on their pods.
func withCommonMetadata(docs []*document.Node, spec *document.Node) []*document.Node {
	if common := spec.Get("commonMetadata"); len(common.Fields()) > 0 {
		for i, doc := range docs {
			docs[i] = document.Merge(doc, common.Under("metadata"))
		}
	}
	return docs
}
