// Package kustomize builds kustomizations, with no network and no plugin.
package kustomize

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/helm"
)

var kustomizationFiles = konfig.RecognizedKustomizationFileNames()

// Kustomize keeps its OpenAPI schema in a global.
var kustomizeLock sync.Mutex

// FileIn is the path of a folder's kustomization, or empty.
func FileIn(folder string) string {
	for _, name := range kustomizationFiles {
		if path := filepath.Join(folder, name); disk.Exists(path) {
			return path
		}
	}
	return ""
}

// IsFile reports whether a path is named as a kustomization is.
func IsFile(path string) bool { return slices.Contains(kustomizationFiles, filepath.Base(path)) }

// IsComponent reports whether a folder's kustomization is a Component.
func IsComponent(folder string) bool {
	text, _ := disk.ReadText(FileIn(folder))
	var k types.Kustomization
	return k.Unmarshal(text) == nil && k.Kind == types.ComponentKind
}

// Target is a folder to build, and how.
type Target struct {
	Folder disk.Path
	// ID names the target on both sides of a change, so that it is built once if nothing differs.
	ID string
	// Root lets files be loaded from anywhere under a folder, and from nowhere else.
	Root string
	// Artifact, if set, is all that can be read: it maps absolute paths with forward slashes, in which
	// Folder and Root are given too, to files on disk.
	Artifact map[string]string
	// Resources and Docs make a kustomization for a folder that has none. Resources are relative to it.
	Resources []string
	Docs      []*document.Node
	// Edit changes the folder's kustomization. Edits is where a user wrote that change.
	Edit  func(*types.Kustomization)
	Edits *document.Node
	// Partial leaves out what needs the network or a plugin, where that would be an error.
	Partial bool
}

// Skipped is a part of a kustomization that was left out.
type Skipped struct {
	Pos            diag.Pos
	Reason, Remedy string
}

// Builder builds the kustomizations that are applied together. It is safe for concurrent use.
type Builder struct {
	// Helm renders helmCharts.
	Helm *helm.Renderer
	// Before built the same targets earlier, if it is not nil.
	Before *Builder
	built  sync.Map // ID → *build
}

// build is the output for what was read.
type build struct {
	read []fileText
	docs []*document.Node
}

// Build renders a folder as `kubectl kustomize` does.
func (b *Builder) Build(r *disk.Reader, t Target) (docs []*document.Node, skipped []Skipped) {
	if t.Artifact == nil {
		if _, err := disk.Stat(t.Folder.Path); err != nil {
			r.CannotRead(t.Folder, err)
			return nil, nil
		}
		r.Inputs = append(r.Inputs, t.Folder.Path)
	}
	files, built := b.reuse(t)
	if built == nil {
		files = newOfflineDisk(t, b.Helm)
		if built = files.build(r); built == nil {
			return nil, files.skipped
		}
	}
	b.built.Store(t.ID, built)
	r.Inputs = append(r.Inputs, files.Inputs...)
	written := files.origins()
	for _, doc := range built.docs {
		doc = doc.Clone()
		doc.MoveTo(files.start)
		written.place(doc)
		docs = append(docs, doc)
	}
	return docs, files.skipped
}

// reuse finds an earlier build of the target whose every file reads the same now.
func (b *Builder) reuse(t Target) (*offlineDisk, *build) {
	if b.Before == nil || t.ID == "" {
		return nil, nil
	}
	earlier, found := b.Before.built.Load(t.ID)
	if !found {
		return nil, nil
	}
	files := newOfflineDisk(t, b.Helm)
	for _, file := range earlier.(*build).read {
		if text, err := files.ReadFile(filepath.Join(files.realRoot, file.relative)); err != nil || !bytes.Equal(text, file.text) {
			return nil, nil
		}
	}
	return files, earlier.(*build)
}

// build gives nil if it fails.
func (d *offlineDisk) build(r *disk.Reader) *build {
	if d.kustomizationIn(d.realRoot) == "" {
		r.Errs.Addf(d.Folder.Pos, "%s is not a folder with a kustomization.yaml", d.Folder.Path)
		return nil
	}
	var docs []*document.Node
	var failure error
	kustomizeLock.Lock()
	guarded := *d // the build may still be running after an error
	err := limits.Guard(func() { docs, failure = guarded.run() })
	kustomizeLock.Unlock()
	if err != nil {
		r.Errs.Addf(d.start, "rendering this kustomization %v", err)
		return nil
	}
	if *d = guarded; failure == nil && len(d.Errs) == 0 {
		return &build{d.read, docs}
	}
	for _, file := range d.read {
		if failure != nil && document.IsYAML(file.path) && strings.Contains(failure.Error(), filepath.Base(file.path)) {
			_, errs := document.Parse(file.text, file.path)
			d.Errs = append(d.Errs, errs...)
		}
	}
	switch r.Inputs = append(r.Inputs, d.Inputs...); {
	case len(d.Errs) > 0:
		r.Errs = append(r.Errs, d.Errs...)
	case len(d.skipped) > 0:
		d.skipped[0].Reason += ", and the rest of the kustomization cannot be built without it"
	default:
		r.Errs.Addf(d.start, "cannot render this kustomization: %s", strings.ReplaceAll(diag.OneLine(failure), d.realRoot, d.shown(d.realRoot)))
	}
	return nil
}

func (d *offlineDisk) run() (docs []*document.Node, _ error) {
	options := krusty.MakeDefaultOptions()
	if options.Reorder = krusty.ReorderOptionUnspecified; d.Docs != nil {
		options.Reorder = krusty.ReorderOptionNone
	}
	if d.Root != "" {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	resources, err := krusty.MakeKustomizer(options).Run(d, d.realRoot)
	if err != nil {
		return nil, err
	}
	for _, resource := range resources.Resources() {
		text, err := resource.MarshalJSON()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", resource.CurId(), err)
		}
		doc, invalid := document.ParseJSON(text, d.start)
		if invalid != nil {
			return nil, fmt.Errorf("%s: %s", resource.CurId(), invalid.Message)
		}
		docs = append(docs, doc)
	}
	return docs, nil
}
