package kustomize

import (
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// origins are the objects and patches that a kustomization read, by kind, in the order read.
type origins map[string][]*document.Node

func (o *origins) add(docs []*document.Node) {
	if *o == nil {
		*o = origins{}
	}
	for _, doc := range docs {
		kind := doc.Get("kind").Str()
		(*o)[kind] = append((*o)[kind], doc)
		o.add(doc.Get("items").Each())
	}
}

// place points a rendered object at the files that it was made from. Its name may have gained a
// prefix or a suffix, so the longest name within it wins.
func (o origins) place(doc *document.Node) {
	var sources []*document.Node
	longest := 1
	for _, candidate := range o[doc.Get("kind").Str()] {
		name := candidate.Get("metadata", "name").Str()
		if len(name) < longest || !strings.Contains(doc.Get("metadata", "name").Str(), name) {
			continue
		}
		if len(name) > longest {
			sources, longest = nil, len(name)
		}
		sources = append(sources, candidate)
	}
	if len(sources) > 0 {
		doc.PlaceAt(sources[0])
		placeItems(doc, sources)
	}
}

// placeItems puts each item where the last of sources wrote it. What none wrote stays where it is.
func placeItems(n *document.Node, sources []*document.Node) {
	for i, item := range n.Items {
		var written []*document.Node
		for _, source := range sources {
			if match := counterpart(n, i, source); match != nil && match.Text == item.Text {
				written = append(written, match)
			}
		}
		if len(written) > 0 {
			item.PlaceAt(written[len(written)-1])
			placeItems(item, written)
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
