package scenariotest

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

// SchemaKeys lists the keys of the schema's definitions whose names match a pattern.
func SchemaKeys(t testing.TB, pattern string) (keys []string) {
	t.Helper()
	var schema struct {
		Definitions map[string]struct{ Properties map[string]json.RawMessage } `json:"$defs"`
	}
	text, err := scenario.JSONSchema()
	if err == nil {
		err = json.Unmarshal(text, &schema)
	}
	for name, definition := range schema.Definitions {
		if regexp.MustCompile(pattern).MatchString(name) {
			keys = slices.AppendSeq(keys, maps.Keys(definition.Properties))
		}
	}
	if len(keys) == 0 {
		t.Fatalf("the schema has no keys under %s: %v", pattern, err)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
