package policy

import (
	"slices"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/choice"
)

// docs/reference/search.md lists them.
func TestWhichBuiltInRulesLeaveBoundsPossible(t *testing.T) {
	t.Parallel()
	var got []string
	for _, r := range builtinRules() {
		if r.reading() <= choice.ReadsCounts {
			got = append(got, r.name)
		}
	}
	want := []string{
		"hpa-memory-only", "hpa-short-scale-down", "hpa-unscalable-target", "hpa-with-fixed-replicas", "hpa-without-request",
		"memory-in-millibytes", "missing-budget", "missing-requests", "node-name", "tolerates-everything",
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}
