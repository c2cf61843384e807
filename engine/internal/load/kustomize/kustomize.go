// Package kustomize builds kustomizations, with no network and no plugin.
package kustomize

import (
	"os"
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

// Build renders a folder as `kubectl kustomize` does.
func Build(r *disk.Reader, p disk.Path) []*document.Node {
	if _, err := os.Stat(p.Path); err != nil {
		r.CannotRead(p, err)
		return nil
	}
	r.Inputs = append(r.Inputs, p.Path)
	start := diag.Pos{File: FileIn(p.Path), Line: 1, Column: 1}
	if start.File == "" {
		r.Errs.Addf(p.Pos, "%s is not a folder with a kustomization.yaml", p.Path)
		return nil
	}
	files := newOfflineDisk(p.Path)
	var rendered []byte
	var failure error
	kustomizeLock.Lock()
	err := limits.Guard(func() { rendered, failure = run(files) })
	kustomizeLock.Unlock()
	if err != nil {
		r.Errs.Addf(start, "rendering this kustomization %v", err)
		return nil
	}
	var written origins
	for _, file := range files.read {
		r.Inputs = append(r.Inputs, file.path)
		docs, errs := document.Parse(file.text, file.path)
		if written.add(docs); failure != nil && document.IsYAML(file.path) && strings.Contains(failure.Error(), filepath.Base(file.path)) {
			files.errs = append(files.errs, errs...)
		}
	}
	switch {
	case len(files.errs) > 0:
		r.Errs = append(r.Errs, files.errs...)
		return nil
	case failure != nil:
		r.Errs.Addf(start, "cannot render this kustomization: %s", diag.OneLine(failure))
		return nil
	}
	docs, errs := document.ParseRendered(rendered, start)
	r.Errs = append(r.Errs, errs...)
	for _, doc := range docs {
		doc.MoveTo(start)
		written.place(doc)
	}
	return docs
}

func run(files *offlineDisk) ([]byte, error) {
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified
	resources, err := krusty.MakeKustomizer(options).Run(files, files.realRoot)
	if err != nil {
		return nil, err
	}
	return resources.AsYaml()
}
