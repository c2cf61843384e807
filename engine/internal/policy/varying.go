package policy

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/policy/input"
)

// The facts that no tie-break changes, as long as every pod finds a node.
var (
	identityFacts = []string{"group", "kind", "namespace", "name", "labels", "annotations", "live", "object", "spec"}
	// writtenFacts and countedFacts are a workload's. The second follow from how many pods it has.
	writtenFacts = []string{"controller", "bare", "scalable", "spec_path", "written_replicas", "has_hpa"}
	countedFacts = []string{"replicas", "pods", "running", "rolling_update", "has_budget", "containers", "pod_requested", "tiny_amounts"}
)

// Reads is the most that the rules which can deny can tell of any workload's pods.
func (ev *Evaluator) Reads() (most choice.Reading) {
	if ev.options.WarningsDecide {
		return choice.ReadsPlacement
	}
	for _, r := range ev.rules {
		if ev.canDeny(r) {
			most = max(most, r.reading())
		}
	}
	return most
}

// readsNames reports whether a rule could tell alike nodes or pods apart.
func (r *rule) readsNames() bool { return !r.code().blindToNames && r.reading() > choice.ReadsCounts }

func (r *rule) reading() choice.Reading {
	if r.code().conftest != nil {
		return choice.ReadsNothing
	}
	if len(r.forEach) == 0 || slices.ContainsFunc(r.forEach, func(k input.Kind) bool { return k != input.Workload && k != input.HPA && k != input.Budget }) {
		return choice.ReadsPlacement
	}
	most := r.code().reads.reading()
	for _, path := range r.needs {
		most = max(most, readingAt(path.Keys))
	}
	return most
}

func (t *readTree) reading() (most choice.Reading) {
	if t.whole {
		return readingAt(t.path.Keys)
	}
	for _, below := range t.below {
		most = max(most, below.reading())
	}
	return most
}

// readingAt is what the whole value at a path of the input tells.
func readingAt(path []string) choice.Reading {
	if len(path) < 2 || !slices.Contains([]string{"workload", "hpa", "budget"}, path[0]) {
		return choice.ReadsPlacement
	}
	switch kind, fact := path[0], path[1]; {
	case kind == "hpa" && fact == "target":
		return readingAt(append([]string{"workload"}, path[2:]...))
	case slices.Contains(identityFacts, fact) || kind == "workload" && slices.Contains(writtenFacts, fact):
		return choice.ReadsNothing
	case kind == "workload" && slices.Contains(countedFacts, fact):
		return choice.ReadsCounts
	default:
		return choice.ReadsPlacement
	}
}
