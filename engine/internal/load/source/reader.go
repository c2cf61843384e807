// Package source reads sources into Kubernetes objects: files, folders, globs, charts and kustomizations.
package source

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/cuefile"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/gitops"
	"github.com/schedtest/sched-test/engine/internal/load/helm"
	"github.com/schedtest/sched-test/engine/internal/load/kustomize"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

// Reader reads the sources of one scenario, and gathers their errors.
type Reader struct {
	disk.Reader
	// Defaults are for each chart that is met as a path, and Charts counts those.
	Defaults helm.Release
	Charts   int
	// Unchecked has what the sources refer to, and could not be read.
	Unchecked []api.Unchecked

	renderers *gitops.Expander
}

// Inline reads an object, or a List, that is written in a scenario.
func (r *Reader) Inline(tree *document.Node, o manifest.Options) []manifest.Entry {
	entries, errs := manifest.DecodeTree(tree, o)
	r.Errs = append(r.Errs, errs...)
	return entries
}

// Stdin reads a stream.
func (r *Reader) Stdin(in io.Reader, o manifest.Options) []manifest.Entry {
	return r.stream(document.FromReader(in, "<stdin>"), o)
}

// Pipe reads a pipe, such as a shell's <(…). Only a command line may name one.
func (r *Reader) Pipe(p disk.Path, o manifest.Options) []manifest.Entry {
	pipe, err := os.Open(p.Path)
	if err != nil {
		r.CannotRead(p, err)
		return nil
	}
	defer pipe.Close()
	return r.stream(document.FromReader(pipe, p.Path), o)
}

func (r *Reader) stream(s *document.Stream, o manifest.Options) []manifest.Entry {
	entries, errs := manifest.DecodeAll(s, o)
	r.Errs = append(r.Errs, errs...)
	return entries
}

func (r *Reader) inlineAll(docs []*document.Node, o manifest.Options) (entries []manifest.Entry) {
	for _, doc := range docs {
		entries = append(entries, r.Inline(doc, o)...)
	}
	return entries
}

// Parse returns the documents in the text of a YAML, JSON or CUE file.
func Parse(text []byte, file string) ([]*document.Node, diag.List) {
	if document.IsCUE(file) {
		return cuefile.Parse(text, file)
	}
	return document.Parse(text, file)
}

// Read reads a file, a folder or a glob.
func (r *Reader) Read(p disk.Path, o manifest.Options) []manifest.Entry {
	info, err := disk.Stat(p.Path)
	switch {
	case err != nil && strings.ContainsAny(p.Path, "*?[{"):
		return r.glob(p, o)
	case err != nil:
		r.CannotRead(p, err)
		return nil
	case info.IsDir():
		return r.folder(p, o)
	case kustomize.IsFile(p.Path) || filepath.Base(p.Path) == helm.ChartFile:
		return r.folder(disk.Path{Pos: p.Pos, Path: filepath.Dir(p.Path)}, o)
	case strings.HasSuffix(p.Path, ".tgz"):
		return r.chart(p, o)
	}
	return r.file(p, o)
}

func (r *Reader) file(p disk.Path, o manifest.Options) []manifest.Entry {
	text, err := disk.ReadText(p.Path)
	if err != nil {
		r.CannotRead(p, err)
		return nil
	}
	r.Inputs = append(r.Inputs, p.Path)
	if document.IsCUE(p.Path) {
		docs, errs := cuefile.Parse(text, p.Path)
		r.Errs = append(r.Errs, errs...)
		return r.inlineAll(docs, o)
	}
	return r.stream(document.FromText(text, p.Path), o)
}

// foundFile reads a file that a folder or a glob took in. Scenarios may lie among their manifests,
// and so may Cluster files.
func (r *Reader) foundFile(p disk.Path, o manifest.Options) []manifest.Entry {
	errCount := len(r.Errs)
	entries := r.file(p, o)
	if len(entries) > 0 && entries[0].Own != nil && (!o.Live || entries[0].Own.Get("kind").Str() != "Cluster") {
		r.Errs = r.Errs[:errCount]
		return nil
	}
	return entries
}

func (r *Reader) folder(p disk.Path, o manifest.Options) (entries []manifest.Entry) {
	err := disk.Walk(p.Path, func(path string, isFolder bool) (descend bool) {
		found := disk.Path{Pos: p.Pos, Path: path}
		switch {
		case disk.IsHidden(path) && path != p.Path:
		case !isFolder:
			if document.IsYAML(path) || disk.IsFolder(path) { // a folder is out of confinement
				entries = append(entries, r.foundFile(found, o)...)
			}
		case kustomize.FileIn(path) != "":
			// A component means something only as a part of another kustomization.
			if path == p.Path || !kustomize.IsComponent(path) {
				entries = append(entries, r.Kustomize(found, o)...)
			}
		case helm.IsChart(path):
			entries = append(entries, r.chart(found, o)...)
		default:
			r.Inputs = append(r.Inputs, path)
			return true
		}
		return false
	})
	if err != nil {
		r.Errs.Addf(p.Pos, "%v", err)
	}
	return entries
}
