package schema

import (
	"bytes"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/load/document"
)

func parse(t *testing.T, text []byte) *document.Node {
	t.Helper()
	docs, errs := document.Parse(text, "f.yaml")
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	return docs[0]
}

func everyKey(t *testing.T) *document.Node {
	text, err := os.ReadFile("../scenario/testdata/every-key.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, text)
}

// mutants calls each with the document broken in one way, for every value in it.
func mutants(root, n *document.Node, each func(text []byte)) {
	for i, item := range n.Items {
		for _, other := range []*document.Node{
			item.As(item.Key + "X"),
			item.New(item.Key, document.Null, ""),
			item.New(item.Key, document.Number, "-1"),
			item.New(item.Key, document.String, "word"),
			item.New(item.Key, document.Map, ""),
			item.New(item.Key, document.List, "", item),
		} {
			n.Items[i] = other
			each(root.JSON())
		}
		n.Items[i] = item
		mutants(root, item, each)
	}
}

// TestWalkAgreesWithCUE holds the walk against CUE's own verdict on whole documents, and against
// the JSON Schema.
func TestWalkAgreesWithCUE(t *testing.T) {
	editor := editorSchema(t)
	context := cuecontext.New()
	scenario := context.CompileBytes(source()).LookupPath(cue.ParsePath("#Scenario"))
	verdicts := map[bool]int{}
	compare := func(text []byte) {
		doc := parse(t, text)
		errs := Check(doc, "#Scenario")
		if len(errs) == 0 {
			text = doc.JSON() // with numbers as text, where the schema wants that
		}
		verdicts[len(errs) == 0]++
		if err := scenario.Unify(context.CompileBytes(text)).Validate(cue.Concrete(true)); (err == nil) != (len(errs) == 0) {
			t.Errorf("%s\nwalk: %v\nCUE: %v", text, errs, err)
		}
		value, _ := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		if err := editor.Validate(value); (err == nil) != (len(errs) == 0) {
			t.Errorf("%s\nwalk: %v\nJSON Schema: %v", text, errs, err)
		}
	}
	whole := everyKey(t)
	compare(whole.JSON())
	for _, field := range whole.Items[2:] {
		for _, item := range field.Each() {
			part := whole.New("", document.Map, "", whole.Items[0], whole.Items[1], item.As(field.Key))
			holder := *part
			holder.Items = part.Items[2:]
			mutants(part, &holder, compare)
		}
	}
	if verdicts[true] < 100 || verdicts[false] < 100 {
		t.Errorf("too few of one verdict: %v", verdicts)
	}
}

func editorSchema(t *testing.T) *jsonschema.Schema {
	text, err := JSONSchema()
	if err != nil {
		t.Fatal(err)
	}
	parsed, _ := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json", parsed); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("schema.json")
}

func TestSchemaHasEveryFieldOfPodSpec(t *testing.T) {
	want := []string{"name", "namespace", "labels", "annotations", "replicas", "kind", "strategy", "image", "requests", "limits"}
	for field := range reflect.TypeFor[corev1.PodSpec]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		want = append(want, name)
	}
	slices.Sort(want)
	if got := slices.Sorted(maps.Keys(definitions()["#Pod"][0].fields)); !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}
