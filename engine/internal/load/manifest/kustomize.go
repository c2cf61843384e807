package manifest

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

var kustomizationFiles = konfig.RecognizedKustomizationFileNames()

// Kustomize keeps its OpenAPI schema in a global.
var kustomizeLock sync.Mutex

// kustomizationIn is the path of a folder's kustomization, or empty.
func kustomizationIn(folder string) string {
	for _, name := range kustomizationFiles {
		if path := filepath.Join(folder, name); exists(path) {
			return path
		}
	}
	return ""
}

func isComponent(folder string) bool {
	text, _ := document.ReadText(kustomizationIn(folder))
	var k types.Kustomization
	return k.Unmarshal(text) == nil && k.Kind == types.ComponentKind
}

// Kustomize renders a folder as `kubectl kustomize` does, with no network and no plugin.
func (r *Reader) Kustomize(p Path, o Options) []Entry {
	if _, err := os.Stat(p.Path); err != nil {
		r.CannotRead(p, err)
		return nil
	}
	r.Inputs = append(r.Inputs, p.Path)
	start := diag.Pos{File: kustomizationIn(p.Path), Line: 1, Column: 1}
	if start.File == "" {
		r.Errs.Addf(p.Pos, "%s is not a folder with a kustomization.yaml", p.Path)
		return nil
	}
	disk := newOfflineDisk(p.Path)
	var rendered []byte
	var failure error
	kustomizeLock.Lock()
	err := limits.Guard(func() { rendered, failure = kustomize(disk) })
	kustomizeLock.Unlock()
	if err != nil {
		r.Errs.Addf(start, "rendering this kustomization %v", err)
		return nil
	}
	var written origins
	for _, file := range disk.read {
		r.Inputs = append(r.Inputs, file.path)
		docs, errs := document.Parse(file.text, file.path)
		if written.add(docs); failure != nil && document.IsYAML(file.path) && strings.Contains(failure.Error(), filepath.Base(file.path)) {
			disk.errs = append(disk.errs, errs...)
		}
	}
	switch {
	case len(disk.errs) > 0:
		r.Errs = append(r.Errs, disk.errs...)
		return nil
	case failure != nil:
		r.Errs.Addf(start, "cannot render this kustomization: %s", oneLine(failure))
		return nil
	}
	var entries []Entry
	for _, doc := range r.parseRendered(rendered, start) {
		doc.MoveTo(start)
		written.place(doc)
		entries = append(entries, r.Inline(doc, o)...)
	}
	return entries
}

func kustomize(disk *offlineDisk) ([]byte, error) {
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified
	resources, err := krusty.MakeKustomizer(options).Run(disk, disk.realRoot)
	if err != nil {
		return nil, err
	}
	return resources.AsYaml()
}

// parseRendered parses text that is in no file, and reports its faults at pos.
func (r *Reader) parseRendered(text []byte, pos diag.Pos) []*document.Node {
	docs, errs := document.Parse(text, "")
	for _, e := range errs {
		r.Errs.Addf(pos, "line %d of what this renders, %q: %s", e.Pos.Line, document.Shorten(document.Line(text, e.Pos.Line)), e.Message)
	}
	return docs
}
