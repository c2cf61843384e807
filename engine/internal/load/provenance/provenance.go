// Package provenance finds where a user wrote a value that a renderer put out. No renderer says,
// so it goes by the value's text and the keys above it. It only ever changes positions.
package provenance

import (
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// Index holds the scalars of values files and patches. The zero Index is empty.
type Index struct {
	byText map[string][]written
}

// written is a scalar after the fields that lead to it, with no list items.
type written struct {
	fields []*document.Node
	scalar *document.Node
}

// Add takes in a tree, which wins over those before it.
func (x *Index) Add(tree *document.Node) {
	if x.byText == nil {
		x.byText = map[string][]written{}
	}
	for chain := range tree.Scalars() {
		scalar := chain[len(chain)-1]
		x.byText[scalar.Text] = append(x.byText[scalar.Text], written{fieldsOf(chain[1:]), scalar})
	}
}

// AddPatch takes in a strategic merge patch, or a list of the operations of a JSON patch.
func (x *Index) AddPatch(patch *document.Node) {
	if patch.Kind != document.List {
		x.Add(patch)
		return
	}
	for _, operation := range patch.Items {
		keys := slices.DeleteFunc(strings.Split(operation.Get("path").Str(), "/"), func(key string) bool { return strings.Trim(key, "-0123456789") == "" })
		if value := operation.Get("value"); value != nil {
			x.Add(value.Under(keys...))
		}
	}
}

func fieldsOf(chain []*document.Node) []*document.Node {
	return slices.DeleteFunc(slices.Clone(chain), func(n *document.Node) bool { return n.Key == "" })
}

// PlaceByText moves a scalar to the last one that has its text.
func (x *Index) PlaceByText(scalar *document.Node) {
	if candidates := x.byText[scalar.Text]; len(candidates) > 0 {
		scalar.PlaceAt(candidates[len(candidates)-1].scalar)
	}
}

// PlaceByKeys moves a scalar to the one with its text under exactly those keys, and reports whether there is one.
func (x *Index) PlaceByKeys(scalar *document.Node, keys []string) bool {
	for _, w := range slices.Backward(x.byText[scalar.Text]) {
		if slices.EqualFunc(w.fields, keys, func(field *document.Node, key string) bool { return field.Key == key }) {
			scalar.PlaceAt(w.scalar)
			return true
		}
	}
	return false
}

// Place moves each scalar of an object's spec that is not settled to the one with its text whose
// keys end most alike. The fields that have those keys move with it.
func (x *Index) Place(object *document.Node, settled map[*document.Node]bool) {
	if len(x.byText) == 0 || object.Get("kind").Str() == "CustomResourceDefinition" {
		return
	}
	name := strings.ToLower(object.Get("metadata", "name").Str())
	for chain := range object.Get("spec").Scalars() {
		scalar := chain[len(chain)-1]
		if settled[scalar] || len(x.byText[scalar.Text]) == 0 {
			continue
		}
		fields := fieldsOf(chain)
		if best, alike := closest(x.byText[scalar.Text], fields, name); alike > 0 {
			for i := 1; i <= alike; i++ {
				if field := fields[len(fields)-i]; !settled[field] {
					field.PlaceAt(best.fields[len(best.fields)-i])
				}
			}
			scalar.PlaceAt(best.scalar)
		}
	}
}

// closest breaks a tie in favour of a candidate under a key that is part of the object's name.
func closest(candidates []written, fields []*document.Node, name string) (best written, mostAlike int) {
	bestIsNamed := false
	for _, w := range candidates {
		alike := 0
		for alike < min(len(fields), len(w.fields)) && sameKey(fields[len(fields)-1-alike].Key, w.fields[len(w.fields)-1-alike].Key) {
			alike++
		}
		named := slices.ContainsFunc(w.fields, func(field *document.Node) bool { return strings.Contains(name, strings.ToLower(field.Key)) })
		if alike > mostAlike || alike == mostAlike && (named || !bestIsNamed) {
			best, mostAlike, bestIsNamed = w, alike, named
		}
	}
	return best, mostAlike
}

// sameKey knows the names that charts and kustomizations usually give to a field.
func sameKey(field, written string) bool {
	return field == written || field == "replicas" && (written == "replicaCount" || written == "count") || field == "storage" && written == "size"
}
