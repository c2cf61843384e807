package api

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Mistyped finds the value that kept a custom object from being read into a D, and says what is wrong
// with it. The decoder's own error has Go's names and no indexes, so it leads to no line.
func Mistyped[D any](o *Object) (path, problem string) {
	path, problem = mistypedIn(o.Raw, reflect.TypeFor[D]())
	return strings.TrimPrefix(path, "."), problem
}

// mistypedIn gives no problem for a value that can be read.
func mistypedIn(value json.RawMessage, t reflect.Type) (path, problem string) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if json.Unmarshal(value, reflect.New(t).Interface()) == nil {
		return "", ""
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return "", "cannot be " + describe(value)
	}
	for _, part := range partsOf(value, t) {
		if path, problem := mistypedIn(part.value, part.readInto); problem != "" {
			return part.step + path, problem
		}
	}
	wanted := map[reflect.Kind]string{reflect.String: "text", reflect.Bool: "true or false", reflect.Slice: "a list", reflect.Map: "a map", reflect.Struct: "a map"}
	problem = fmt.Sprintf("expected %s, found %s", cmp.Or(wanted[t.Kind()], "a whole number"), describe(value))
	if t.Kind() == reflect.String && value[0] != '{' && value[0] != '[' {
		problem += "; put it in quotes"
	}
	return "", problem
}

// part is an item of a list, an entry of a map or a field.
type part struct {
	step     string
	value    json.RawMessage
	readInto reflect.Type
}

// partsOf gives none for a value of another shape than the type.
func partsOf(value json.RawMessage, t reflect.Type) (parts []part) {
	var items []json.RawMessage
	var entries map[string]json.RawMessage
	if t.Kind() == reflect.Slice && json.Unmarshal(value, &items) == nil {
		for i, item := range items {
			parts = append(parts, part{fmt.Sprintf("[%d]", i), item, t.Elem()})
		}
	}
	_ = json.Unmarshal(value, &entries)
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if t.Kind() == reflect.Map {
			parts = append(parts, part{"[" + key + "]", entries[key], t.Elem()})
		} else if readInto := fieldType(t, key); readInto != nil {
			parts = append(parts, part{"." + key, entries[key], readInto})
		}
	}
	return parts
}

// fieldType is nil unless t is a struct that reads the key.
func fieldType(t reflect.Type, key string) reflect.Type {
	if t.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() && strings.EqualFold(cmp.Or(name, field.Name), key) {
			return field.Type
		}
	}
	return nil
}

func describe(value json.RawMessage) string {
	switch value[0] {
	case '{':
		return "a map"
	case '[':
		return "a list"
	default:
		return fmt.Sprintf("%.60s", value)
	}
}
