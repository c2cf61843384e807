package kustomize

import (
	"cmp"
	"encoding/base64"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/provenance"
)

// origins are the objects and patches that a kustomization read.
type origins struct {
	// objects are by kind, in the order read.
	objects map[string][]*document.Node
	// edits has what does not name its object: inline patches, JSON patches and replica counts.
	edits provenance.Index
	// files has the path of each file by its content.
	files map[string]string
	// placed has the values that were found in objects.
	placed map[*document.Node]bool
}

func (d *offlineDisk) origins() *origins {
	o := &origins{objects: map[string][]*document.Node{}, files: map[string]string{}, placed: map[*document.Node]bool{}}
	o.add(d.rendered)
	var kustomizations []*document.Node
	for _, file := range d.read {
		text, path := file.text, filepath.Join(d.realRoot, file.relative)
		if d.generated[path] != nil {
			text, _ = d.onDisk(path)
		}
		if docs, _ := document.Parse(text, file.path); IsFile(path) {
			kustomizations = append(kustomizations, docs...)
		} else {
			o.add(docs)
			o.files[string(text)] = file.path
		}
	}
	// An overlay is read before its base, and wins over it.
	for _, k := range slices.Backward(slices.Insert(kustomizations, 0, d.Edits)) {
		o.edits.Add(k.Get("replicas"))
		for _, patch := range slices.Concat(k.Get("patches").Each(), k.Get("patchesJson6902").Each()) {
			if text := patch.Get("patch"); text != nil {
				docs, _ := document.ParseEmbedded(text)
				for _, doc := range docs {
					o.edits.AddPatch(doc)
				}
			}
		}
	}
	return o
}

func (o *origins) add(docs []*document.Node) {
	for _, doc := range docs {
		kind := doc.Get("kind").Str()
		o.objects[kind] = append(o.objects[kind], doc)
		if o.add(doc.Get("items").Each()); doc.Kind == document.List {
			o.edits.AddPatch(doc)
		}
	}
}

// place points a rendered object at the files that it was made from. Its name may have gained a
// prefix or a suffix, so the longest name within it wins.
func (o *origins) place(doc *document.Node) {
	var sources []*document.Node
	longest := 1
	for _, candidate := range o.objects[doc.Get("kind").Str()] {
		name := candidate.Get("metadata", "name").Str()
		if len(name) < longest || !strings.Contains(doc.Get("metadata", "name").Str(), name) {
			continue
		}
		if len(name) > longest {
			sources, longest = nil, len(name)
		}
		sources = append(sources, candidate)
	}
	namespace := doc.Get("metadata", "namespace").Str()
	if slices.ContainsFunc(sources, func(s *document.Node) bool { return s.Get("metadata", "namespace").Str() == namespace }) {
		sources = slices.DeleteFunc(sources, func(s *document.Node) bool {
			return cmp.Or(s.Get("metadata", "namespace").Str(), namespace) != namespace
		})
	}
	if len(sources) > 0 {
		doc.PlaceAt(sources[0])
		o.placeItems(doc, sources)
	}
	o.placeGenerated(doc)
	o.edits.Place(doc, o.placed)
}

// placeGenerated points each entry that a configMapGenerator or secretGenerator read from a file at that file.
func (o *origins) placeGenerated(doc *document.Node) {
	for _, entry := range doc.Get("data").Fields() {
		text := entry.Text
		if doc.Get("kind").Str() == "Secret" {
			decoded, _ := base64.StdEncoding.DecodeString(text)
			text = string(decoded)
		}
		if path := o.files[text]; path != "" && text != "" && !o.placed[entry] {
			entry.PlaceAtFile(path)
			o.placed[entry] = true
		}
	}
}

// placeItems puts each item where the last of sources wrote it. What none wrote stays where it is.
func (o *origins) placeItems(n *document.Node, sources []*document.Node) {
	for i, item := range n.Items {
		var written []*document.Node
		for _, source := range sources {
			if match := counterpart(n, i, source); match != nil && match.Text == item.Text {
				written = append(written, match)
			}
		}
		if len(written) > 0 {
			item.PlaceAt(written[len(written)-1])
			o.placed[item] = true
			o.placeItems(item, written)
		}
	}
}

func counterpart(parent *document.Node, i int, source *document.Node) *document.Node {
	item := parent.Items[i]
	if parent.Kind == document.Map {
		return source.Get(item.Key)
	}
	if name := item.Get("name").Str(); name != "" {
		i = slices.IndexFunc(source.Items, func(other *document.Node) bool { return other.Get("name").Str() == name })
	}
	if i < 0 || i >= len(source.Items) {
		return nil
	}
	return source.Items[i]
}
