package kustomize

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// offlineDisk is the disk as Kustomize sees it. Kustomize has no switch to stop it from fetching
// a URL or running git, so the disk withholds each kustomization that would lead it to.
type offlineDisk struct {
	filesys.FileSystem
	// Kustomize resolves links and makes paths absolute. Users see them from root.
	root, realRoot string
	read           []fileText
	errs           diag.List
}

type fileText struct {
	path string
	text []byte
}

func newOfflineDisk(root string) *offlineDisk {
	d := &offlineDisk{FileSystem: filesys.MakeFsOnDisk(), root: root}
	real, _, _ := d.CleanedAbs(root) // if this fails, so does rendering
	d.realRoot = real.String()
	return d
}

func (d *offlineDisk) shown(path string) string {
	if relative, err := filepath.Rel(d.realRoot, path); err == nil && disk.Exists(filepath.Join(d.root, relative)) {
		return filepath.Join(d.root, relative)
	}
	return path
}

// ReadFile is the only way in which Kustomize reads a file.
func (d *offlineDisk) ReadFile(path string) ([]byte, error) {
	if len(d.read) > limits.SourceFiles {
		return nil, errors.New("it reads too many files")
	}
	text, err := disk.ReadBytes(path)
	if err == nil && document.IsYAML(path) {
		text, err = document.Text(text)
	}
	if err != nil {
		return nil, err
	}
	file := fileText{d.shown(path), text}
	d.read = append(d.read, file)
	if bytes.Contains(text, []byte("*")) {
		// Kustomize expands aliases with no bound.
		if _, errs := document.Parse(text, file.path+".yaml"); slices.ContainsFunc(errs, document.IsPastAliasLimit) {
			d.errs.Addf(diag.Pos{File: file.path}, "%s", errs[len(errs)-1].Message)
		}
	}
	if len(d.errs) > 0 {
		return nil, d.errs[0]
	}
	return text, nil
}

// CleanedAbs resolves each path before Kustomize reads it. A kustomization is checked here, where
// its name is still the one that was asked for and not that of a link's target.
func (d *offlineDisk) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if IsFile(path) {
		d.checkOffline(path, false, 0)
	}
	if len(d.errs) > 0 {
		return "", "", d.errs[0]
	}
	return d.FileSystem.CleanedAbs(path)
}
