package scenario

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// The readers here take values that have passed the schema, or nil for one that was not written.

func (l *loader) Check(pos diag.Pos, err error) {
	if err != nil {
		l.Errs.Addf(pos, "%v", err)
	}
}

// NeedItems reports an empty list or map, which would silently do nothing.
func (l *loader) NeedItems(n *document.Node) {
	if n != nil && (n.Kind == document.List || n.Kind == document.Map) && len(n.Items) == 0 && !n.Incomplete {
		l.Errs.Addf(n.Pos(), "%s is empty", cmp.Or(document.Shorten(n.Key), "this"))
	}
}

func boolOf(n *document.Node) *bool {
	if n == nil {
		return nil
	}
	return new(n.IsTrue())
}

func (l *loader) Whole(n *document.Node, limit int) *int {
	if n == nil {
		return nil
	}
	value, _ := n.Int()
	if value > int64(limit) {
		l.Errs.Addf(n.Pos(), "%s: %d is more than the limit of %d", document.Shorten(n.Key), value, limit)
		return new(0)
	}
	return new(int(value))
}

// Namespace reads the key namespace of a map.
func (l *loader) Namespace(holder *document.Node, otherwise string) string {
	n := holder.Get("namespace")
	if n == nil {
		return otherwise
	}
	if len(content.IsDNS1123Label(n.Text)) > 0 {
		l.Errs.Addf(n.Pos(), "%s cannot name a namespace: it takes at most 63 lower-case letters, digits and '-'", n.Describe())
	}
	return n.Text
}

func (l *loader) Selector(n *document.Node) (union selector.Selector) {
	l.NeedItems(n)
	for _, item := range n.Each() {
		parse := selector.Parse
		if item.Kind == document.Map {
			parse, item = selector.ParseLabels, item.Get("labels")
		}
		term, err := parse(item.Text, item.Pos())
		l.Check(item.Pos(), err)
		union = append(union, term)
	}
	return union
}

// KeyTerm reads a selector that is written as a key.
func (l *loader) KeyTerm(field *document.Node) selector.Term {
	term, err := selector.Parse(field.Key, field.KeyPos())
	l.Check(field.KeyPos(), err)
	return term
}

func (l *loader) Topology(n *document.Node) selector.Topology {
	l.Check(n.Pos(), selector.CheckLabel(n.Text, ""))
	return selector.Topology{Text: n.Text, Pos: n.Pos()}
}

func (l *loader) Quantity(n *document.Node) resource.Quantity {
	q, err := manifest.Quantity(n)
	if l.Check(n.Pos(), err); q.Sign() < 0 {
		l.Errs.Addf(n.Pos(), "%s: %s is negative", document.Shorten(n.Key), n.Text)
	}
	return q
}

func (l *loader) Duration(n *document.Node) time.Duration {
	d, err := selector.ParseDuration(strings.TrimSpace(n.Text))
	l.Check(n.Pos(), err)
	return d
}

// CheckResourceName reports a key that no pod could ask for.
func (l *loader) CheckResourceName(field *document.Node) {
	builtIn := []string{"cpu", "memory", "pods", "ephemeral-storage"}
	if name := field.Key; strings.Contains(name, "/") || strings.HasPrefix(name, "hugepages-") || strings.HasPrefix(name, "attachable-volumes-") {
		l.Check(field.KeyPos(), selector.CheckLabel(name, ""))
	} else if !slices.Contains(builtIn, name) {
		l.Errs.Addf(field.KeyPos(), "%q is not %s; any other resource needs a domain, as in nvidia.com/gpu", document.Shorten(name), diag.Either(builtIn))
	}
}
