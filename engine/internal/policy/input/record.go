package input

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/schedtest/sched-test/engine/internal/policy/term"
)

// A record is a part of the input whose fields are worked out one by one, as rules read them.
type record interface{ facts() table }

type table map[string]fact

type fact struct {
	typ reflect.Type
	// get gives nil where the fact is undefined.
	get func(record) any
}

// define makes a fact that is undefined only where get gives a nil pointer.
func define[R record, T any](get func(R) T) fact {
	return fact{reflect.TypeFor[T](), func(r record) any { return defined(get(r.(R))) }}
}

// optional makes a fact that is undefined where get gives the zero value.
func optional[R record, T comparable](get func(R) T) fact {
	return fact{reflect.TypeFor[T](), func(r record) any {
		var zero T
		if value := get(r.(R)); value != zero {
			return value
		}
		return nil
	}}
}

func defined(value any) any {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Pointer && v.IsNil() {
		return nil
	}
	return value
}

// Value is a part of the input: a record, a Rego term, or a Go value that Rego sees as its JSON.
type Value struct{ content any }

// Path leads to a part of the input of a rule with for_each. Its facts are looked up once, for all items.
type Path struct {
	Keys []string
	// facts has those that the first keys name, each in the record that the one before gives.
	facts []fact
}

// NewPath takes any keys, even those that lead to nothing.
func NewPath(keys []string) Path {
	p := Path{Keys: keys}
	var parent record = (*Item)(nil)
	for _, key := range keys {
		f, known := parent.facts()[key]
		if !known {
			break
		}
		p.facts = append(p.facts, f)
		if parent, known = reflect.Zero(f.typ).Interface().(record); !known {
			break
		}
	}
	return p
}

// At is the part of an Item at a path. It works out nothing beside that path.
func (v Value) At(path Path) Value {
	for i, key := range path.Keys {
		switch content := v.content.(type) {
		case nil:
			return v
		case record:
			if i < len(path.facts) {
				v.content = path.facts[i].get(content)
			} else if f, known := content.facts()[key]; known {
				v.content = f.get(content)
			} else {
				v.content = nil
			}
		case *ast.Term:
			v.content = defined(term.Lookup(content, key))
		default:
			v.content = child(reflect.Indirect(reflect.ValueOf(content)), key)
		}
	}
	return v
}

// child follows encoding/json, so that a part is the same whether it is read alone or within its parent.
func child(parent reflect.Value, key string) any {
	switch parent.Kind() {
	case reflect.Map:
		if value := parent.MapIndex(reflect.ValueOf(key).Convert(parent.Type().Key())); value.IsValid() {
			return value.Interface()
		}
	case reflect.Struct:
		if field, known := jsonFields(parent.Type())[key]; known {
			value := parent.FieldByIndex(field.Index)
			if !field.omitEmpty || !isEmpty(value) {
				return defined(value.Interface())
			}
		}
	default:
	}
	return nil
}

func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Slice, reflect.Map:
		return v.Len() == 0
	case reflect.Struct:
		return false
	default:
		return v.IsZero()
	}
}

// Empty reports whether it is undefined, false, zero, or an empty string or collection.
func (v Value) Empty() bool {
	t, isTerm := v.content.(*ast.Term)
	if !isTerm {
		return v.content == nil || isEmpty(reflect.ValueOf(v.content))
	}
	if collection, ok := t.Value.(interface{ Len() int }); ok {
		return collection.Len() == 0
	}
	return slices.Contains([]string{"null", "false", "0", `""`}, t.String())
}

// Term converts all of it. It is nil if undefined.
func (v Value) Term() *ast.Term {
	switch content := v.content.(type) {
	case nil:
		return nil
	case *ast.Term:
		return content
	case record:
		object := ast.NewObject()
		for key, f := range content.facts() {
			if part := (Value{f.get(content)}).Term(); part != nil {
				term.Set(object, key, part)
			}
		}
		return ast.NewTerm(object)
	}
	return term.FromJSON(v.json())
}

// Key is equal only for values that a rule cannot tell apart. It costs less than Term.
func (v Value) Key() string {
	switch content := v.content.(type) {
	case nil:
		return ""
	case bool:
		return strconv.FormatBool(content)
	case int:
		return strconv.Itoa(content)
	case string:
		return `"` + content
	case *ast.Term, record:
		return v.Term().String()
	}
	return string(v.json())
}

func (v Value) json() []byte {
	switch value := reflect.ValueOf(v.content); {
	case value.Kind() == reflect.Slice && value.IsNil():
		return []byte("[]")
	case value.Kind() == reflect.Map && value.IsNil():
		return []byte("{}")
	}
	// Facts hold only plain values and types of the Kubernetes API, which always encode.
	data, _ := json.Marshal(v.content)
	return data
}
