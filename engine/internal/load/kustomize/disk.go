package kustomize

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/helm"
)

// offlineDisk is the disk as Kustomize sees it. Kustomize has no switch to stop it from fetching
// a URL or running git, so the disk rewrites or withholds each kustomization that would lead it to.
type offlineDisk struct {
	filesys.FileSystem
	Target
	disk.Reader
	renderer *helm.Renderer
	// Kustomize resolves links and makes paths absolute, as in realRoot and realLimit. Users see them from Folder.
	realRoot, realLimit string
	// start is where objects are that cannot be placed.
	start diag.Pos
	// generated has the files that are not on disk, or not as they are there.
	generated map[string][]byte
	prepared  map[string]bool
	// rendered has the objects in generated files, with their positions.
	rendered []*document.Node
	read     []fileText
	skipped  []Skipped
}

type fileText struct {
	// path is as users see it, and relative is from realRoot.
	path, relative string
	text           []byte
}

func newOfflineDisk(t Target, renderer *helm.Renderer) *offlineDisk {
	d := &offlineDisk{FileSystem: filesys.MakeFsOnDisk(), Target: t, renderer: renderer, generated: map[string][]byte{}, prepared: map[string]bool{}}
	if t.Artifact != nil {
		d.FileSystem = filesys.MakeFsInMemory()
		// Only names are kept there. One that it refuses is then not found.
		_ = d.MkdirAll(filepath.FromSlash(t.Folder.Path))
		for path := range t.Artifact {
			_ = d.WriteFile(filepath.FromSlash(path), nil)
		}
	}
	d.realRoot, d.realLimit = d.resolve(t.Folder.Path), d.resolve(t.Root)
	if file := d.kustomizationIn(d.realRoot); file != "" {
		d.start = diag.Pos{File: d.shown(file), Line: 1, Column: 1}
	} else if d.start = t.Folder.Pos; t.Edit != nil {
		d.generateKustomization()
	}
	return d
}

func (d *offlineDisk) resolve(path string) string {
	if d.Artifact != nil {
		return filepath.FromSlash(path)
	}
	return disk.RealPath(path)
}

func (d *offlineDisk) kustomizationIn(folder string) string {
	for _, name := range kustomizationFiles {
		if path := filepath.Join(folder, name); d.generated[path] != nil || d.Exists(path) {
			return path
		}
	}
	return ""
}

func (d *offlineDisk) shown(path string) string {
	if d.Artifact != nil {
		return cmp.Or(d.Artifact[filepath.ToSlash(path)], path)
	}
	if relative, err := filepath.Rel(d.realRoot, path); err == nil && disk.Exists(filepath.Join(d.Folder.Path, relative)) {
		return filepath.Join(d.Folder.Path, relative)
	}
	return path
}

// onDisk reads a file as it was written.
func (d *offlineDisk) onDisk(path string) ([]byte, error) {
	switch file := d.Artifact[filepath.ToSlash(path)]; {
	case file != "":
		path = file
	case d.Artifact != nil:
		return nil, fs.ErrNotExist
	case d.Root != "" && !disk.Within(d.realLimit, disk.RealPath(path)):
		return nil, fmt.Errorf("%s is outside the repository", d.shown(path))
	}
	if document.IsYAML(path) || IsFile(path) {
		return disk.ReadText(path)
	}
	return disk.ReadBytes(path)
}

// ReadFile is the only way in which Kustomize reads a file.
func (d *offlineDisk) ReadFile(path string) ([]byte, error) {
	if len(d.read) > limits.SourceFiles {
		return nil, errors.New("it reads too many files")
	}
	if err := d.prepare(path); err != nil {
		return nil, err
	}
	text, isGenerated := d.generated[path]
	file := fileText{path: d.shown(path)}
	if !isGenerated {
		var err error
		if text, err = d.onDisk(path); errors.Is(err, disk.ErrConfined) {
			d.CannotRead(disk.Path{Pos: d.start, Path: file.path}, err)
		}
		if err != nil {
			return nil, err
		}
		d.Inputs = append(d.Inputs, file.path)
	}
	if !isGenerated && bytes.Contains(text, []byte("*")) {
		// Kustomize expands aliases with no bound.
		if _, errs := document.Parse(text, file.path); slices.ContainsFunc(errs, document.IsPastAliasLimit) {
			d.Errs.Addf(diag.Pos{File: file.path}, "%s", errs[len(errs)-1].Message)
			return nil, d.Errs[0]
		}
	}
	file.text = text
	file.relative, _ = filepath.Rel(d.realRoot, path) // both are absolute
	d.read = append(d.read, file)
	return text, nil
}

// CleanedAbs resolves a path before Kustomize reads it. A kustomization is prepared here too, where
// its name is still the one that was asked for and not that of a link's target.
func (d *offlineDisk) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if err := d.prepare(path); err != nil {
		return "", "", err
	}
	if d.generated[path] != nil {
		return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
	}
	return d.FileSystem.CleanedAbs(path)
}
