package manifest

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// Reader reads the sources of one scenario, and gathers their faults.
type Reader struct {
	// Inputs lists the files and folders that were read or looked for, with repeats.
	Inputs []string
	Errs   diag.List
	// Release and Values are for each chart that is met as a path.
	Release string
	Values  []Path
	// Charts counts the charts rendered so far.
	Charts int
}

// Path is a file or folder, resolved against the file that names it at Pos.
type Path struct {
	Pos  diag.Pos
	Path string
}

// Resolve is the path that a file names at pos.
func Resolve(written string, pos diag.Pos) Path {
	if filepath.IsAbs(written) {
		return Path{pos, filepath.Clean(written)}
	}
	folder := filepath.Dir(pos.File)
	path := filepath.Join(folder, written)
	// Where links lead to the file, .. means the parent of where it really is.
	if _, err := os.Stat(path); err != nil {
		if real, err := filepath.EvalSymlinks(pos.File); err == nil {
			if other := filepath.Join(filepath.Dir(real), written); exists(other) {
				path = other
			}
		}
	}
	return Path{pos, path}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Inline reads an object, or a List, that is written in a scenario.
func (r *Reader) Inline(tree *document.Node, o Options) []Entry {
	var d decoded
	d.add(document.Document{Node: tree}, o)
	r.Errs = append(r.Errs, d.errs...)
	return d.entries
}

// Stdin reads a stream.
func (r *Reader) Stdin(in io.Reader, o Options) []Entry {
	return r.stream(document.FromReader(in, "<stdin>"), o)
}

// Pipe reads a pipe, such as a shell's <(…). Only a command line may name one.
func (r *Reader) Pipe(p Path, o Options) []Entry {
	pipe, err := os.Open(p.Path)
	if err != nil {
		r.CannotRead(p, err)
		return nil
	}
	defer pipe.Close()
	return r.stream(document.FromReader(pipe, p.Path), o)
}

func (r *Reader) stream(s *document.Stream, o Options) (entries []Entry) {
	r.Errs = append(r.Errs, readStream(s, o, func(e Entry) bool {
		entries = append(entries, e)
		return true
	})...)
	return entries
}

// Read reads a file, a folder or a glob.
func (r *Reader) Read(p Path, o Options) []Entry {
	info, err := os.Stat(p.Path)
	switch {
	case err != nil && strings.ContainsAny(p.Path, "*?[{"):
		return r.glob(p, o)
	case err != nil:
		r.CannotRead(p, err)
		return nil
	case info.IsDir():
		return r.folder(p, o)
	case slices.Contains(kustomizationFiles, filepath.Base(p.Path)) || filepath.Base(p.Path) == chartFile:
		return r.folder(Path{p.Pos, filepath.Dir(p.Path)}, o)
	case strings.HasSuffix(p.Path, ".tgz"):
		return r.Helm(Chart{Path: p, Release: r.Release, Values: r.Values}, o)
	}
	return r.file(p, o)
}

// CannotRead reports a path that could not be read, with the nearest name if it does not exist.
func (r *Reader) CannotRead(p Path, err error) {
	r.Inputs = append(r.Inputs, p.Path)
	r.Errs.Addf(p.Pos, "cannot read %s: %s", p.Path, document.Reason(err)+suggestPath(p.Path, err))
}

func suggestPath(path string, err error) string {
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		return ""
	case strings.Contains(filepath.ToSlash(path), ":/"):
		return "; sources are never fetched, so download it first"
	}
	for !exists(filepath.Dir(path)) && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	siblings, _ := os.ReadDir(filepath.Dir(path))
	names := make([]string, len(siblings))
	for i, sibling := range siblings {
		names[i] = sibling.Name()
	}
	return diag.Suggest(filepath.Base(path), names)
}

func (r *Reader) file(p Path, o Options) []Entry {
	text, err := document.ReadText(p.Path)
	if err != nil {
		r.CannotRead(p, err)
		return nil
	}
	r.Inputs = append(r.Inputs, p.Path)
	return r.stream(document.FromText(text, p.Path), o)
}

// foundFile reads a file that a folder or a glob took in. Scenarios may lie among their manifests,
// and so may Cluster files.
func (r *Reader) foundFile(p Path, o Options) []Entry {
	faults := len(r.Errs)
	entries := r.file(p, o)
	if len(entries) > 0 && entries[0].Own != nil && (!o.Live || entries[0].Own.Get("kind").Str() != "Cluster") {
		r.Errs = r.Errs[:faults]
		return nil
	}
	return entries
}

func (r *Reader) folder(p Path, o Options) (entries []Entry) {
	err := document.Walk(p.Path, func(path string, isFolder bool) (descend bool) {
		found := Path{p.Pos, path}
		switch {
		case document.IsHidden(path) && path != p.Path:
		case !isFolder:
			if document.IsYAML(path) {
				entries = append(entries, r.foundFile(found, o)...)
			}
		case kustomizationIn(path) != "":
			// A component means something only as a part of another kustomization.
			if path == p.Path || !isComponent(path) {
				entries = append(entries, r.Kustomize(found, o)...)
			}
		case IsChart(path):
			entries = append(entries, r.Helm(Chart{Path: found, Release: r.Release, Values: r.Values}, o)...)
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
