// Package term builds and reads the values that Rego works on.
package term

import (
	"github.com/open-policy-agent/opa/v1/ast"
)

// Set adds a key to an object.
func Set(object ast.Object, key string, value *ast.Term) { object.Insert(ast.InternedTerm(key), value) }

// With gives a copy of an object with the value at that path. All else is shared.
func With(object, value *ast.Term, path ...string) *ast.Term {
	if len(path) == 0 {
		return value
	}
	fields := ast.InternedEmptyObject.Value.(ast.Object)
	if object != nil {
		if written, ok := object.Value.(ast.Object); ok {
			fields = written
		}
	}
	changed := ast.NewObjectWithCapacity(fields.Len() + 1)
	fields.Foreach(func(key, field *ast.Term) {
		if key.Value != ast.String(path[0]) {
			changed.Insert(key, field)
		}
	})
	Set(changed, path[0], With(Lookup(object, path[0]), value, path[1:]...))
	return ast.NewTerm(changed)
}

// Lookup gives nil if there is nothing at that path.
func Lookup(term *ast.Term, path ...string) *ast.Term {
	for _, key := range path {
		if term == nil {
			return nil
		}
		fields, ok := term.Value.(ast.Object)
		if !ok {
			return nil
		}
		term = fields.Get(ast.InternedTerm(key))
	}
	return term
}

// Text is the string at that path, or empty.
func Text(term *ast.Term, path ...string) string {
	if term = Lookup(term, path...); term == nil {
		return ""
	}
	value, _ := term.Value.(ast.String)
	return string(value)
}

// Texts is the string or the array of strings at that path.
func Texts(term *ast.Term, path ...string) (texts []string) {
	if term = Lookup(term, path...); term == nil {
		return nil
	}
	switch value := term.Value.(type) {
	case ast.String:
		texts = []string{string(value)}
	case *ast.Array:
		value.Foreach(func(item *ast.Term) { texts = append(texts, Texts(item)...) })
	}
	return texts
}

// WithoutNulls drops the keys whose value is null, at any depth, as the API server does.
func WithoutNulls(term *ast.Term) *ast.Term {
	switch value := term.Value.(type) {
	case ast.Object:
		kept := ast.NewObjectWithCapacity(value.Len())
		value.Foreach(func(key, field *ast.Term) {
			if _, null := field.Value.(ast.Null); !null {
				kept.Insert(key, WithoutNulls(field))
			}
		})
		return ast.NewTerm(kept)
	case *ast.Array:
		items := make([]*ast.Term, 0, value.Len())
		value.Foreach(func(item *ast.Term) { items = append(items, WithoutNulls(item)) })
		return ast.ArrayTerm(items...)
	}
	return term
}
