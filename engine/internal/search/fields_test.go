package search

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/format"
	"github.com/schedtest/sched-test/engine/internal/reference"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
)

const howToClass = "tag it `state:\"keyed\"` and add it to the key, `state:\"derived\"` if it follows from keyed fields and the scenario, " +
	"or `state:\"cache\"` if dropping it changes no result"

var classes = []string{"keyed", "derived", "cache"}

// opaque types never change, and are keyed as a whole.
var opaque = []reflect.Type{
	reflect.TypeFor[cluster.Template](), reflect.TypeFor[cluster.WorkloadSpec](), reflect.TypeFor[api.Object](), reflect.TypeFor[api.Key](),
}

func hasClassedFields(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && strings.Contains(t.PkgPath(), "/sched-test/") && !slices.Contains(opaque, t)
}

// fieldAudit follows the keyed fields of live worlds, so it reaches a new loop with no edit here.
type fieldAudit struct {
	key       func() digest
	unchanged digest
	types     map[reflect.Type]bool
	unclassed map[string]bool
	// changesKey has the keyed fields that were altered, and whether that ever changed the key.
	changesKey map[string]bool
}

func fieldName(t reflect.Type, i int) string { return t.String() + "." + t.Field(i).Name }

// checkType finds fields with no class, even in a list that is always empty.
func (a *fieldAudit) checkType(t reflect.Type) {
	if a.types[t] {
		return
	}
	a.types[t] = true
	switch kind := t.Kind(); {
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map:
		a.checkType(t.Elem())
	case hasClassedFields(t):
		for i := range t.NumField() {
			switch class := t.Field(i).Tag.Get("state"); {
			case !slices.Contains(classes, class):
				a.unclassed[fieldName(t, i)] = true
			case class == "keyed":
				a.checkType(t.Field(i).Type)
			}
		}
	}
}

// visit alters each value below v in turn. store, if set, copies v back into the map that it came from.
func (a *fieldAudit) visit(v reflect.Value, field string, store func()) {
	a.checkType(v.Type())
	switch v.Kind() {
	case reflect.Interface:
		if !v.IsNil() && v.Elem().Kind() == reflect.Pointer {
			a.visit(v.Elem(), field, nil)
		}
	case reflect.Pointer:
		if !v.IsNil() {
			a.visit(v.Elem(), field, nil)
		}
	case reflect.Struct:
		for i := 0; hasClassedFields(v.Type()) && i < v.NumField(); i++ {
			if f := v.Field(i); v.Type().Field(i).Tag.Get("state") == "keyed" {
				a.visit(reflect.NewAt(f.Type(), unsafe.Pointer(f.UnsafeAddr())).Elem(), fieldName(v.Type(), i), store)
			}
		}
	case reflect.Slice, reflect.Array:
		for i := range min(v.Len(), 8) {
			a.visit(v.Index(i), field, store)
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			entry := reflect.New(v.Type().Elem()).Elem()
			entry.Set(v.MapIndex(key))
			a.visit(entry, field, func() { v.SetMapIndex(key, entry) })
		}
	default:
		a.alter(v, field, store)
	}
}

func (a *fieldAudit) alter(v reflect.Value, field string, store func()) {
	if a.changesKey[field] {
		return
	}
	var others []any
	switch {
	case v.Kind() == reflect.Bool:
		others = []any{!v.Bool()}
	case v.Kind() == reflect.String:
		others = []any{v.String() + "x"}
	case v.CanInt():
		others = []any{v.Int() + 1, v.Int() - 1, 2*v.Int() + 1}
	case v.CanUint():
		others = []any{v.Uint() + 1}
	case v.CanFloat():
		others = []any{2*v.Float() + 1}
	}
	for _, other := range append(others, v.Interface()) {
		if v.Set(reflect.ValueOf(other).Convert(v.Type())); store != nil {
			store()
		}
		a.changesKey[field] = a.changesKey[field] || a.keyDiffers()
	}
}

func (a *fieldAudit) keyDiffers() (differs bool) {
	// An altered ID may be out of range, which shows nothing.
	defer func() { _ = recover() }()
	return a.key() != a.unchanged
}

// audit plays a scenario, and visits the world after every transition.
func (a *fieldAudit) audit(program *sim.Program) {
	plan := expect.NewPlan(program.Scenario, reference.Check(program.Scenario).Absent)
	w := program.Start(sim.Options{Watcher: plan.Watcher()})
	k := newKeyer(program, Options{NamesMatter: true})
	k.world = w
	a.key = func() digest {
		clear(k.classes)
		k.buffer = k.buffer[:0]
		return k.state(nil)
	}
	for transitions := 0; !w.Over() && transitions < 300 && w.State.PodCount() < 50; transitions++ {
		if settled := w.Advance(choice.First{}); settled || transitions%3 == 0 {
			a.unchanged = a.key()
			a.visit(reflect.ValueOf(w), "", nil)
		}
	}
}

func TestEveryFieldOfTheStateIsClassedAndKeyedFieldsChangeTheKey(t *testing.T) {
	t.Parallel()
	a := &fieldAudit{types: map[reflect.Type]bool{}, unclassed: map[string]bool{}, changesKey: map[string]bool{}}
	files, _ := filepath.Glob("../../../testdata/*/*.yaml")
	for _, file := range files {
		scenarios, _ := format.Load(file)
		for _, sc := range scenarios {
			if program, errs := steps.Compile(sc, nil); len(errs) == 0 {
				a.audit(program)
			}
		}
	}
	if !a.changesKey["cluster.Pod.Ready"] {
		t.Fatal("the audit did not reach the pods")
	}
	for _, field := range slices.Sorted(maps.Keys(a.unclassed)) {
		t.Errorf("%s has no class: %s", field, howToClass)
	}
	for _, field := range slices.Sorted(maps.Keys(a.changesKey)) {
		if !a.changesKey[field] {
			t.Errorf("%s is tagged as keyed, but no change to it changed the key: add it to the key, or add a scenario to testdata in which it counts", field)
		}
	}
}

// The test above meets only the watchers that scenarios use. This one reads the source.
func TestEveryTypeWithAKeyHasClassedFields(t *testing.T) {
	t.Parallel()
	structs, keyed := map[string]*ast.StructType{}, []string{}
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		named := func(name any) string { return fmt.Sprint(filepath.Dir(path), ".", name) }
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.TypeSpec:
				structs[named(node.Name)], _ = node.Type.(*ast.StructType)
			case *ast.FuncDecl:
				if node.Recv != nil && node.Name.Name == "AppendKey" {
					receiver := node.Recv.List[0].Type
					if pointer, ok := receiver.(*ast.StarExpr); ok {
						receiver = pointer.X
					}
					keyed = append(keyed, named(receiver))
				}
			}
		}
		return nil
	})
	if err != nil || len(keyed) == 0 {
		t.Fatalf("found %d types: %v", len(keyed), err)
	}
	for _, name := range keyed {
		if structs[name] == nil {
			continue
		}
		for _, field := range structs[name].Fields.List {
			var tag string
			if field.Tag != nil {
				tag, _ = strconv.Unquote(field.Tag.Value)
			}
			if !slices.Contains(classes, reflect.StructTag(tag).Get("state")) {
				t.Errorf("the field %v of %s has no class: %s", field.Names, name, howToClass)
			}
		}
	}
}
