package engine

import (
	"fmt"
	"reflect"
	"testing"
)

// fill gives every field under a value a content of its own, which depends only on the field's path.
func fill(v reflect.Value, path string) {
	number := int64(0)
	for _, c := range path {
		number = (number*31 + int64(c)) % 1_000_003
	}
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), path+"."+v.Type().Field(i).Name)
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), path)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), path)
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key, path)
		fill(value, path)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case reflect.String:
		v.SetString(path)
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(number)
	case reflect.Float64:
		v.SetFloat(float64(number))
	case reflect.Func: // no two are equal, so the commands' tests cover these
	default:
		panic(fmt.Sprintf("%s: fill does not know the kind %s", path, v.Kind()))
	}
}

func carriesEveryField[From, To any](t *testing.T, convert func(From) To) {
	t.Helper()
	var from From
	var want To
	fill(reflect.ValueOf(&from).Elem(), "")
	fill(reflect.ValueOf(&want).Elem(), "")
	if got := convert(from); !reflect.DeepEqual(got, want) {
		t.Errorf("from a %T:\ngot  %+v\nwant %+v", from, got, want)
	}
	if a, b := reflect.TypeFor[From]().NumField(), reflect.TypeFor[To]().NumField(); a != b {
		t.Errorf("%T has %d fields, and %T has %d", from, a, want, b)
	}
}

func TestConversionsCarryEveryField(t *testing.T) {
	carriesEveryField(t, Options.internal)
	carriesEveryField(t, publicResult)
	carriesEveryField(t, publicFinding)
	carriesEveryField(t, publicStep)
	carriesEveryField(t, publicExplanation)
}
