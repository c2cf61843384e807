package api

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
)

func TestMistypedNamesTheValueAsItIsWritten(t *testing.T) {
	type common struct {
		Values []string `json:"values"`
	}
	type document struct {
		Spec *struct {
			Count  *int32                       `json:"count"`
			Limits map[string]resource.Quantity `json:"limits"`
			Items  []struct{ common }           `json:"items"`
		}
	}
	for spec, want := range map[string][2]string{
		`{"count": 1, "other": []}`:             {},
		`[]`:                                    {"spec", "expected a map, found a list"},
		`{"count": "5m"}`:                       {"spec.count", `expected a whole number, found "5m"`},
		`{"items": {}}`:                         {"spec.items", "expected a list, found a map"},
		`{"items": [{}, {"values": ["a", 4]}]}`: {"spec.items[1].values[1]", "expected text, found 4; put it in quotes"},
		`{"limits": {"a.io/b": "8GB"}}`:         {"spec.limits[a.io/b]", `cannot be "8GB"`},
	} {
		if path, problem := Mistyped[document](&Object{Raw: []byte(`{"spec": ` + spec + `}`)}); [2]string{path, problem} != want {
			t.Errorf("%s: got %s: %s", spec, path, problem)
		}
	}
}
