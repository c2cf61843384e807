// Package schema holds documents against the CUE schema.
//
// Unifying a whole document with the schema reports an error once for each alternative that it
// fails, and takes seconds on a large scenario. So the document is walked beside the schema: the
// walk picks the alternative that was meant, and CUE judges each distinct scalar once.
package schema

import (
	"fmt"
	"slices"
	"strconv"
	"sync"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"

	"github.com/schedtest/sched-test/engine/internal/load/document"
	embedded "github.com/schedtest/sched-test/schema"
)

// cueLock guards every use of the compiled schema.
var cueLock sync.Mutex

var cueContext = sync.OnceValue(func() *cue.Context { return cuecontext.New() })

var compiled = sync.OnceValue(func() cue.Value {
	text, _ := embedded.Files.ReadFile("scenario.cue") // embedded
	return cueContext().CompileBytes(text)
})

var definitions sync.Map // name → shape

func definition(name string) shape {
	if s, known := definitions.Load(name); known {
		return s.(shape)
	}
	s, _ := definitions.LoadOrStore(name, shapeOf(func() cue.Value { return compiled().LookupPath(cue.ParsePath(name)) }))
	return s.(shape)
}

// shape gives the alternatives for a value. They are read from the schema when first needed.
type shape func() []*alternative

// alternative is one branch of a disjunction.
type alternative struct {
	value cue.Value
	kind  cue.Kind
	// want words the alternative for a message.
	want string
	// literal is set if the alternative is one text.
	literal string
	// constrained marks a scalar that is more than a type, so that CUE has to judge.
	constrained bool
	verdicts    sync.Map // JSON → bool

	keys, required []string
	fields         map[string]shape
	// rest is for a list's items or a map's other keys. It is nil if there may be none.
	rest shape
}

func shapeOf(value func() cue.Value) shape {
	return sync.OnceValue(func() []*alternative {
		cueLock.Lock()
		defer cueLock.Unlock()
		return alternativesOf(value(), "")
	})
}

func shapeOfValue(v cue.Value) shape { return shapeOf(func() cue.Value { return v }) }

func alternativesOf(v cue.Value, want string) (alternatives []*alternative) {
	v = cue.Dereference(v)
	if attribute := v.Attribute("want"); attribute.Err() == nil {
		want, _ = attribute.String(0)
	}
	op, branches := v.Expr()
	if op == cue.OrOp {
		for _, branch := range branches {
			alternatives = append(alternatives, alternativesOf(branch, want)...)
		}
		return alternatives
	}
	a := &alternative{value: v, kind: v.IncompleteKind(), want: want}
	switch a.kind {
	case cue.StructKind:
		a.readFields()
	case cue.ListKind:
		a.rest = shapeOfValue(v.LookupPath(cue.MakePath(cue.AnyIndex)))
	default:
		a.constrained = op != cue.NoOp || v.IsConcrete()
		a.literal, _ = v.String()
	}
	if a.want == "" {
		a.want = a.describe()
	}
	return []*alternative{a}
}

func (a *alternative) readFields() {
	a.fields = map[string]shape{}
	fields, _ := a.value.Fields(cue.Optional(true))
	for fields.Next() {
		key := fields.Selector().Unquoted()
		a.keys, a.fields[key] = append(a.keys, key), shapeOfValue(fields.Value())
		if fields.Selector().ConstraintType() == cue.RequiredConstraint {
			a.required = append(a.required, key)
		}
	}
	if rest := a.value.LookupPath(cue.MakePath(cue.AnyString)); rest.Exists() {
		a.rest = shapeOfValue(rest)
	}
}

func (a *alternative) describe() string {
	switch {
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
	return fmt.Sprint(a.value)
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
	if a.kind&kindOf(n) == 0 || !a.constrained {
		return a.kind&kindOf(n) != 0
	}
	text := string(n.JSON())
	if verdict, known := a.verdicts.Load(text); known {
		return verdict.(bool)
	}
	cueLock.Lock()
	defer cueLock.Unlock()
	verdict := a.value.Unify(cueContext().CompileString(text)).Validate() == nil
	a.verdicts.Store(text, verdict)
	return verdict
}

func (a *alternative) has(key string) bool { return slices.Contains(a.keys, key) }
