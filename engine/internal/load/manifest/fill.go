package manifest

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// strictness says which unknown keys are errors.
type strictness uint8

const (
	// anyKey is for what a cluster wrote, since it may be newer than we are.
	anyKey strictness = iota
	// noMisplacedKey is for fields that have nothing to do with scheduling.
	noMisplacedKey
	// noEvidentTypo is for what stands for a cluster's objects, but may have been typed.
	noEvidentTypo
	noUnknownKey
)

// filler sets Kubernetes types from a tree as the API server would from JSON. Unlike a JSON
// decoder, it finds every error and knows where each was written.
type filler struct {
	// subject starts each message.
	subject api.Key
	// shortForm takes any scalar for text, and one item for a list.
	shortForm bool
	// patch lets the directives of a strategic merge patch through.
	patch bool
	// repeats is set for an object that a server has stored.
	repeats *repeats
	filled  []filledItems
	path    []pathStep
	errs    diag.List
}

// pathStep is a field's key, or else an index.
type pathStep struct {
	key   string
	index int
}

func (f *filler) errorf(pos diag.Pos, format string, args ...any) {
	var where strings.Builder
	for _, step := range f.path {
		if step.key == "" {
			fmt.Fprintf(&where, "[%d]", step.index)
		} else {
			where.WriteString("." + document.Shorten(step.key))
		}
	}
	message := fmt.Sprintf(format, args...)
	if len(f.path) > 0 {
		message = strings.TrimPrefix(where.String(), ".") + ": " + message
	}
	f.errs.Addf(pos, "%s: %s", strings.TrimSpace(f.subject.Kind+" "+document.Shorten(f.subject.Name)), message)
}

func (f *filler) mismatch(n *document.Node, wanted string) {
	f.errorf(n.Pos(), "expected %s, found %s", wanted, n.Describe())
}

func (f *filler) fillAt(step pathStep, v reflect.Value, n *document.Node, strict strictness) {
	f.path = append(f.path, step)
	f.fill(v, n, strict)
	f.path = f.path[:len(f.path)-1]
}

func (f *filler) fill(v reflect.Value, n *document.Node, strict strictness) {
	if n.Kind == document.Null {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem(), n, strict)
	case reflect.Struct:
		f.fillStruct(v, n, strict)
	case reflect.Map, reflect.Slice:
		f.fillShared(v, n, strict)
	case reflect.String:
		v.SetString(f.text(n))
	case reflect.Bool:
		if n.Kind != document.Bool {
			f.mismatch(n, "true or false")
		}
		v.SetBool(n.IsTrue())
	default:
		i, whole := n.Int()
		if !whole {
			f.mismatch(n, "a whole number")
		} else if v.OverflowInt(i) {
			f.errorf(n.Pos(), "%d is out of range", i)
		}
		v.SetInt(i)
	}
}

func (f *filler) text(n *document.Node) string {
	switch {
	case n.Kind == document.List || n.Kind == document.Map:
		f.mismatch(n, "text")
	case n.Kind != document.String && !f.shortForm:
		f.errorf(n.Pos(), "expected text, found %s; put it in quotes: %q", n.Describe(), document.Shorten(n.Text))
	}
	return n.Text
}

func (f *filler) fillCollection(v reflect.Value, n *document.Node, strict strictness) {
	if v.Kind() == reflect.Map {
		f.fillMap(v, n, strict)
	} else {
		f.fillSlice(v, n, strict)
	}
}

func (f *filler) fillSlice(v reflect.Value, n *document.Node, strict strictness) {
	if n.Kind != document.List && !f.shortForm {
		f.mismatch(n, "a list")
		return
	}
	items := n.Each()
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		f.fillAt(pathStep{index: i}, v.Index(i), item, strict)
	}
}

func (f *filler) fillMap(v reflect.Value, n *document.Node, strict strictness) {
	if n.Kind != document.Map {
		f.mismatch(n, "a map")
		return
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), len(n.Items)))
	key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
	for _, item := range n.Items {
		// kubectl apply and Helm take a null for the absence of its key.
		if f.isDirective(item) || item.Kind == document.Null {
			continue
		}
		key.SetString(item.Key)
		value.SetZero()
		f.fillAt(pathStep{key: item.Key}, value, item, strict)
		v.SetMapIndex(key, value)
	}
}

func (f *filler) isDirective(n *document.Node) bool { return f.patch && strings.HasPrefix(n.Key, "$") }

func (f *filler) fillStruct(v reflect.Value, n *document.Node, strict strictness) {
	info := infoOf(v.Type())
	if info.custom {
		f.fillCustom(v.Addr().Interface().(json.Unmarshaler), n)
		return
	}
	if n.Kind != document.Map {
		f.mismatch(n, "a map")
		return
	}
	for _, item := range n.Items {
		index, known := info.fields[item.Key]
		switch {
		case !known:
			f.unknown(info, item, strict)
		case IsUnrelated(item.Key):
			f.fillAt(pathStep{key: item.Key}, v.FieldByIndex(index), item, min(strict, noMisplacedKey))
		case item.Key == "status":
			f.fillAt(pathStep{key: item.Key}, v.FieldByIndex(index), item, min(strict, noEvidentTypo))
		default:
			f.fillAt(pathStep{key: item.Key}, v.FieldByIndex(index), item, strict)
		}
	}
}

func (f *filler) unknown(info *structInfo, item *document.Node, strict strictness) {
	if strict == anyKey || f.isDirective(item) || len(f.errs) > limits.Errors {
		return
	}
	advice, evident := info.advice(item.Key)
	if strict == noUnknownKey || strict == noEvidentTypo && evident || homes[item.Key] != "" {
		f.errorf(item.KeyPos(), "unknown field %q%s", document.Shorten(item.Key), advice)
	}
}

func (f *filler) fillCustom(into json.Unmarshaler, n *document.Node) {
	if quantity, is := into.(*resource.Quantity); is {
		var err error
		if *quantity, err = Quantity(n); err != nil {
			f.errorf(n.Pos(), "%v", err)
		}
		return
	}
	// Every object of a snapshot has times, and their UnmarshalJSON would parse the JSON again.
	if at, is := into.(*metav1.Time); is && n.Kind == document.String && n.Text != "" && n.Text != "null" && at.UnmarshalQueryParameter(n.Text) == nil {
		return
	}
	if into.UnmarshalJSON(n.JSON()) == nil {
		return
	}
	switch into.(type) {
	case *intstr.IntOrString:
		f.mismatch(n, "a whole number or text")
	case *metav1.Time:
		f.mismatch(n, "a time such as "+strconv.Quote("2026-01-31T12:00:00Z"))
	default:
		f.mismatch(n, "another kind of value")
	}
}

// Quantity reads an amount of a resource.
func Quantity(n *document.Node) (resource.Quantity, error) {
	switch n.Kind {
	case document.Number:
		return selector.ParseQuantity(string(n.JSON()))
	case document.String:
		return selector.ParseQuantity(n.Text)
	}
	return resource.Quantity{}, fmt.Errorf("expected a quantity such as 2, 500m or 1Gi, found %s", n.Describe())
}
