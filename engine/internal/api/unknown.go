package api

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/diag"
)

// UnknownField is one that a custom kind does not define: a mistake, or that of a newer version.
type UnknownField struct {
	Path, Name string
	// Siblings are the fields that are defined in its place.
	Siblings []string
}

// String says that it is not simulated.
func (f UnknownField) String() string {
	return "the unknown field " + f.Path + " is not simulated" + diag.Suggest(f.Name, f.Siblings)
}

// UnknownFields holds a custom object's spec to the type S that it is read into. unread names, with
// spaces between, the fields of the spec that the kind defines and S leaves out. Further down, a
// field's tag `unread` does the same for its value, and "*" there stands for any name.
func UnknownFields[S any](o *Object, unread string) []UnknownField {
	document := map[string]shape{"spec": {reflect.TypeFor[S](), unread}, "apiVersion": {}, "kind": {}, "metadata": {}, "status": {}}
	return unknownAmong(o.Raw, "", document, false)
}

// shape is what a value may hold. One with no type may hold anything.
type shape struct {
	readInto reflect.Type
	unread   string
}

// unknownIn passes over a value of the wrong type, which is for its reader to refuse.
func (s shape) unknownIn(value json.RawMessage, path string) (found []UnknownField) {
	t := s.readInto
	if t == nil || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return nil
	}
	switch t.Kind() {
	case reflect.Pointer:
		return shape{t.Elem(), s.unread}.unknownIn(value, path)
	case reflect.Slice:
		var items []json.RawMessage
		_ = json.Unmarshal(value, &items)
		for i, item := range items {
			found = append(found, shape{t.Elem(), s.unread}.unknownIn(item, fmt.Sprintf("%s[%d]", path, i))...)
		}
		return found
	case reflect.Struct:
		fields := map[string]shape{}
		for name := range strings.FieldsSeq(s.unread) {
			fields[name] = shape{}
		}
		addFields(fields, t)
		return unknownAmong(value, path+".", fields, s.unread == "*")
	default:
		return nil
	}
}

func addFields(fields map[string]shape, t reflect.Type) {
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			fields[name] = shape{field.Type, field.Tag.Get("unread")}
		} else if field.Anonymous {
			addFields(fields, field.Type)
		}
	}
}

func unknownAmong(value json.RawMessage, prefix string, fields map[string]shape, open bool) (found []UnknownField) {
	var written map[string]json.RawMessage
	_ = json.Unmarshal(value, &written)
	for _, name := range slices.Sorted(maps.Keys(written)) {
		if s, known := fields[name]; known {
			found = append(found, s.unknownIn(written[name], prefix+name)...)
		} else if !open {
			found = append(found, UnknownField{prefix + name, name, slices.Sorted(maps.Keys(fields))})
		}
	}
	return found
}
