package input

import (
	"reflect"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/schedtest/sched-test/engine/internal/policy/memo"
)

// Type is that of the input of a rule with for_each.
var Type = reflect.TypeFor[Item]()

// Fields gives the types of the keys of a part of the input that is a struct. A type is nil where
// it is known only at run time. closed means that a new version of Kubernetes cannot add a key.
func Fields(t reflect.Type) (fields map[string]reflect.Type, closed bool) {
	fields = map[string]reflect.Type{}
	if r, ok := reflect.New(t).Interface().(record); ok {
		for key, f := range r.facts() {
			fields[key] = pointee(f.typ)
		}
	} else {
		for key, field := range jsonFields(t) {
			fields[key] = pointee(field.Type)
		}
	}
	return fields, t.PkgPath() == Type.PkgPath()
}

func pointee(t reflect.Type) reflect.Type {
	switch {
	case t == reflect.TypeFor[*ast.Term]():
		return nil
	case t.Kind() == reflect.Pointer:
		return t.Elem()
	}
	return t
}

type jsonField struct {
	reflect.StructField
	omitEmpty bool
}

var fieldsByType = memo.Map[reflect.Type, map[string]*jsonField]{Limit: cachedValues}

func jsonFields(t reflect.Type) map[string]*jsonField {
	return fieldsByType.Get(t, func() map[string]*jsonField {
		fields := map[string]*jsonField{}
		for _, field := range reflect.VisibleFields(t) {
			name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			// An embedded struct with a name of its own, such as metadata, keeps its fields to itself.
			if outer, _, _ := strings.Cut(t.Field(field.Index[0]).Tag.Get("json"), ","); name != "" && (len(field.Index) == 1 || outer == "") {
				fields[name] = &jsonField{field, strings.Contains(options, "omitempty")}
			}
		}
		return fields
	})
}
