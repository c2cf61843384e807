package kustomize

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// kustomization is one that Kustomize is about to read.
type kustomization struct {
	types.Kustomization
	// path is Kustomize's, and file is as users see it, or empty if it is generated.
	path, file string
	text       []byte
}

// pos finds some text in the file.
func (k *kustomization) pos(entry string) diag.Pos {
	before, _, found := bytes.Cut(k.text, []byte(entry))
	if !found {
		return diag.Pos{File: k.file, Line: 1, Column: 1}
	}
	return diag.Pos{File: k.file, Line: bytes.Count(before, []byte("\n")) + 1, Column: len(before) - bytes.LastIndexByte(before, '\n')}
}

func (d *offlineDisk) errorPos(k *kustomization, entry string) diag.Pos {
	if k.file == "" {
		return d.start
	}
	return k.pos(entry)
}

// parse gives nil for a file that cannot be read, and for one with an error.
func (d *offlineDisk) parse(path string) *kustomization {
	text, err := d.onDisk(path)
	if errors.Is(err, disk.ErrConfined) && d.Exists(path) {
		d.CannotRead(disk.Path{Pos: d.Folder.Pos, Path: d.shown(path)}, err)
	}
	if err != nil {
		return nil
	}
	k := &kustomization{path: path, file: d.shown(path), text: text}
	d.Inputs = append(d.Inputs, k.file)
	if err := k.Unmarshal(text); err != nil {
		d.Errs.Addf(k.pos(""), "%v", err)
		return nil
	}
	k.FixKustomization()
	return k
}

// prepare makes a file safe for Kustomize to read, if it is a kustomization, or else gives an error.
func (d *offlineDisk) prepare(path string) error {
	if IsFile(path) && !d.prepared[path] && len(d.Errs) == 0 {
		d.prepared[path] = true
		if k := d.parse(path); k != nil {
			d.rewrite(k)
		}
	}
	if len(d.Errs) > 0 {
		return d.Errs[0]
	}
	return nil
}

func (d *offlineDisk) generateKustomization() {
	k := &kustomization{path: filepath.Join(d.realRoot, kustomizationFiles[0])}
	k.FixKustomization()
	for _, resource := range d.Resources {
		k.Resources = append(k.Resources, "./"+filepath.ToSlash(resource))
	}
	if d.Docs != nil {
		d.addResource(k, d.Docs)
	}
	d.prepared[k.path] = true
	d.rewrite(k)
}

// addResource adds objects to a kustomization, in a file that is not on disk.
func (d *offlineDisk) addResource(k *kustomization, docs []*document.Node) {
	name, text := fmt.Sprintf("sched-test-rendered-%d.yaml", len(k.Resources)), []byte{}
	for _, doc := range docs {
		text = fmt.Appendf(text, "---\n%s\n", doc.JSON())
	}
	k.Resources, d.rendered = append(k.Resources, name), append(d.rendered, docs...)
	d.generated[filepath.Join(filepath.Dir(k.path), name)] = text
}

func (d *offlineDisk) rewrite(k *kustomization) {
	skipCount, edited := len(d.skipped), d.Edit != nil && filepath.Dir(k.path) == d.realRoot
	if edited {
		d.Edit(&k.Kustomization)
	}
	if d.Partial {
		d.skipUnavailable(k)
	}
	edited = edited || len(k.HelmCharts) > 0 || len(d.skipped) > skipCount
	d.inflateCharts(k)
	if !d.staysOffline(k, false, 0) {
		k.Kustomization, edited = types.Kustomization{TypeMeta: k.TypeMeta}, true
	}
	if !edited {
		return
	}
	if k.CheckEmpty() != nil {
		k.NamePrefix = "empty-" // Kustomize refuses a kustomization that says nothing
	}
	text, err := yaml.Marshal(k.Kustomization)
	if err != nil {
		d.Errs.Addf(d.errorPos(k, ""), "%v", err)
	}
	d.generated[k.path] = text
}
