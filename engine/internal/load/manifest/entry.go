package manifest

import (
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// Entry is an object, or else one of sched-test's own documents.
type Entry struct {
	Object *api.Object
	Own    *document.Node
}

// IsOwn reports whether a document is meant as a Scenario or a Cluster of sched-test.
func IsOwn(doc *document.Node) bool {
	group, _, _ := strings.Cut(doc.Get("apiVersion").Str(), "/")
	kind := doc.Get("kind").Str()
	return group == "sched-test" || (kind == "Scenario" || kind == "Cluster") && (group == "" || group == "v1" || diag.Misspelt(group, []string{"sched-test"}) != "")
}

// DecodeTree decodes a document, or each item of a List.
func DecodeTree(tree *document.Node, o Options) ([]Entry, diag.List) {
	var d decoded
	d.add(document.Document{Node: tree}, o)
	return d.entries, d.errs
}

// decoded is what some documents hold.
type decoded struct {
	decoder
	entries []Entry
	errs    diag.List
}

// add decodes a document, or each item of a List.
func (d *decoded) add(doc document.Document, o Options) {
	if doc.Kind == document.Map && doc.Get("kind") == nil {
		inheritKind(doc.Node, doc.List())
		doc.Raw = nil
	}
	kind, items := doc.Get("kind").Str(), doc.Get("items")
	switch second := secondObject(doc.Node); {
	case IsOwn(doc.Node):
		d.entries = append(d.entries, Entry{Own: doc.Node})
	case second != nil:
		d.errs.Addf(second.KeyPos(), "a second object starts here, and would take the place of the first; put --- between them")
	case !strings.HasSuffix(kind, "List") || items == nil && doc.Get("metadata", "name") != nil:
		object, errs := d.decode(doc, o, false)
		if d.errs = append(d.errs, errs...); object != nil {
			d.entries = append(d.entries, Entry{Object: object})
		}
	case items == nil:
		d.errs.Addf(doc.Pos(), "this %s has no field items", document.Shorten(kind))
	default:
		for _, item := range items.Each() {
			inheritKind(item, doc.Node)
			d.add(document.Document{Node: item}, o)
		}
	}
}

// inheritKind completes an item of a PodList or the like, as the API server sends those.
func inheritKind(item, list *document.Node) {
	kind := strings.TrimSuffix(list.Get("kind").Str(), "List")
	if item.Kind == document.Map && item.Get("kind") == nil && kind != "" {
		item.Items = append(item.Items, item.New("apiVersion", document.String, list.Get("apiVersion").Str()), item.New("kind", document.String, kind))
	}
}

// secondObject finds the first repeated key of a document that is two objects run together.
// kubectl would drop the first of them with no word.
func secondObject(doc *document.Node) *document.Node {
	hasLater := func(key string) bool {
		i := slices.IndexFunc(doc.Fields(), func(field *document.Node) bool { return field.Key == key })
		return i >= 0 && doc.Items[i] != doc.Get(key)
	}
	if !hasLater("kind") || !hasLater("metadata") && !hasLater("items") {
		return nil
	}
	seen := map[string]bool{}
	for _, field := range doc.Items {
		if seen[field.Key] {
			return field
		}
		seen[field.Key] = true
	}
	return nil
}
