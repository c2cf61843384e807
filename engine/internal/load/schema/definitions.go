package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"

	embedded "github.com/schedtest/sched-test/schema"
)

func source() []byte {
	text, _ := embedded.Files.ReadFile("scenario.cue") // embedded
	return text
}

// definitions has the shape of each name in the schema. They are read from its syntax, since to
// evaluate it would take a fifth of a small run. CUE that the reader does not know is a panic.
var definitions = sync.OnceValue(func() map[string]shape {
	file := must(parser.ParseFile("scenario.cue", source()))
	r := reader{declared: map[string]*ast.Field{}, shapes: map[string]shape{}}
	for name, kind := range map[string]cue.Kind{
		"_": cue.TopKind, "bool": cue.BoolKind, "int": cue.IntKind, "number": cue.NumberKind, "string": cue.StringKind,
	} {
		r.shapes[name] = shape{{kind: kind}}
	}
	for _, declaration := range file.Decls {
		if field, ok := declaration.(*ast.Field); ok {
			r.declared[field.Label.(*ast.Ident).Name] = field
		}
	}
	for name := range r.declared {
		r.named(name)
	}
	return r.shapes
})

type reader struct {
	declared map[string]*ast.Field
	shapes   map[string]shape
}

func (r reader) named(name string) shape {
	if r.shapes[name] == nil {
		r.shapes[name] = r.field(r.declared[name])
	}
	return r.shapes[name]
}

func (r reader) field(field *ast.Field) shape {
	s := r.expression(field.Value)
	for _, attribute := range field.Attrs {
		if key, body := attribute.Split(); key == "want" {
			s = slices.Clone(s)
			for i, a := range s {
				s[i] = new(*a)
				s[i].want = strings.TrimSuffix(strings.TrimPrefix(body, `#"`), `"#`)
			}
		}
	}
	return s
}

func (r reader) expression(expression ast.Expr) shape {
	switch e := expression.(type) {
	case *ast.Ident:
		return r.named(e.Name)
	case *ast.BottomLit:
		return shape{{kind: cue.BottomKind}}
	case *ast.BasicLit:
		if e.Kind == token.NULL {
			return shape{{kind: cue.NullKind}}
		}
		return shape{{kind: cue.StringKind, literal: must(strconv.Unquote(e.Value))}}
	case *ast.ListLit:
		return shape{{kind: cue.ListKind, rest: r.expression(e.Elts[0].(*ast.Ellipsis).Type)}}
	case *ast.StructLit:
		a := &alternative{kind: cue.StructKind, fields: map[string]shape{}}
		r.addFields(a, e)
		return shape{a}
	case *ast.BinaryExpr:
		if e.Op == token.OR {
			return slices.Concat(r.expression(e.X), r.expression(e.Y))
		}
		if bound := e.Y.(*ast.UnaryExpr); e.Op == token.AND && isIdent(e.X, "int") && bound.Op == token.GEQ {
			return shape{{kind: cue.IntKind, least: new(must(strconv.ParseInt(bound.X.(*ast.BasicLit).Value, 10, 64)))}}
		}
	}
	panic(fmt.Sprintf("%s: the reader does not know this CUE", expression.Pos()))
}

func (r reader) addFields(a *alternative, literal *ast.StructLit) {
	for _, declaration := range literal.Elts {
		if embedding, ok := declaration.(*ast.EmbedDecl); ok {
			r.addFields(a, r.declared[embedding.Expr.(*ast.Ident).Name].Value.(*ast.StructLit))
			continue
		}
		field := declaration.(*ast.Field)
		if pattern, ok := field.Label.(*ast.ListLit); ok && isIdent(pattern.Elts[0], "string") {
			a.rest = r.field(field)
			continue
		}
		key := field.Label.(*ast.Ident).Name
		a.keys, a.fields[key] = append(a.keys, key), r.field(field)
		if field.Constraint == token.NOT {
			a.required = append(a.required, key)
		}
	}
}

func isIdent(e ast.Expr, name string) bool {
	ident, ok := e.(*ast.Ident)
	return ok && ident.Name == name
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
