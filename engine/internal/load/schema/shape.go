// Package schema holds documents against the CUE schema.
//
// Unifying a whole document with the schema reports an error once for each alternative that it
// fails, and takes seconds on a large scenario. So the document is walked beside the schema, and
// the walk picks the alternative that was meant.
package schema

import (
	"slices"
	"strconv"

	"cuelang.org/go/cue"

	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// shape lists the alternatives for a value.
type shape []*alternative

// alternative is one branch of a disjunction.
type alternative struct {
	kind cue.Kind
	// want words the alternative for a message, if the schema has words for it.
	want string
	// literal is set if the alternative is one text.
	literal string
	// least is set for a whole number with a lower bound.
	least *int64

	keys, required []string
	fields         map[string]shape
	// rest is for a list's items or a map's other keys. It is nil if there may be none.
	rest shape
}

func (a *alternative) describe() string {
	switch {
	case a.want != "":
		return a.want
	case a.literal != "":
		return strconv.Quote(a.literal)
	case a.kind == cue.StructKind && len(a.required) > 0:
		return "a map with " + a.required[0]
	case a.kind == cue.StructKind:
		return "a map"
	case a.kind == cue.BottomKind:
		return "no such key here"
	case a.kind == cue.ListKind:
		return "a list"
	case a.kind == cue.StringKind:
		return "text"
	case a.kind == cue.BoolKind:
		return "true or false"
	}
	return a.kind.String()
}

func kindOf(n *document.Node) cue.Kind {
	if _, whole := n.Int(); whole {
		return cue.IntKind
	}
	return [...]cue.Kind{
		document.Null: cue.NullKind, document.Bool: cue.BoolKind, document.Number: cue.FloatKind,
		document.String: cue.StringKind, document.List: cue.ListKind, document.Map: cue.StructKind,
	}[n.Kind]
}

// admits judges a value's type and, of a scalar, the value too.
func (a *alternative) admits(n *document.Node) bool {
	number, _ := n.Int()
	return a.kind&kindOf(n) != 0 && (a.literal == "" || a.literal == n.Text) && (a.least == nil || *a.least <= number)
}

func (a *alternative) has(key string) bool { return slices.Contains(a.keys, key) }
