package manifest

import (
	"reflect"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// writtenTree implements api.Source.
type writtenTree struct{ tree *document.Node }

func (s writtenTree) Locate(field string, pos diag.Pos) diag.Pos {
	for n := s.tree; n != nil && field != ""; {
		var step string
		if inside, bracketed := strings.CutPrefix(field, "["); bracketed {
			step, field, _ = strings.Cut(inside, "]")
		} else {
			end := strings.IndexAny(field+".", ".[")
			step, field = field[:end], field[end:]
		}
		if n = child(n, step); n != nil {
			pos = n.KeyPos()
		}
		field = strings.TrimPrefix(field, ".")
	}
	return pos
}

func child(n *document.Node, step string) *document.Node {
	if field := n.Get(step); field != nil {
		return field
	}
	if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(n.Each()) {
		return n.Each()[i]
	}
	return nil
}

func (s writtenTree) CheckTemplate(subject api.Key) diag.List {
	template := s.tree.Get("spec", "template")
	if template == nil {
		return nil
	}
	f := filler{subject: subject, path: []pathStep{{key: "spec"}, {key: "template"}}}
	f.fill(reflect.ValueOf(&corev1.PodTemplateSpec{}).Elem(), template, noUnknownKey)
	return f.errs
}

// Tree is an object as a document, with its positions if those were kept.
func Tree(o *api.Object) *document.Node {
	if written, kept := o.Source.(writtenTree); kept {
		return written.tree
	}
	text, _ := o.JSON() // it was decoded from JSON
	tree, _ := document.ParseJSON(text, o.Pos)
	tree.MoveTo(o.Pos)
	return tree
}
