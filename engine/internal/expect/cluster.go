package expect

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// atLeastOne is the count of an expectation that gives none.
var atLeastOne = selector.Count{Op: selector.AtLeast, N: 1}

func countOf(e *scenario.Expectation) selector.Count { return ptr.Deref(e.Count, atLeastOne) }

func (j *judge) nodeCount(e *scenario.Expectation) fault {
	nodes := j.SelectNodes(e.Nodes)
	if countOf(e).Holds(len(nodes), 0) {
		return nil
	}
	return func() Failure {
		f := Failure{Message: fmt.Sprintf("%s: expected %s, found %d", e.Nodes, spellOf(countOf(e), "node"), len(nodes))}
		var names []string
		for _, id := range nodes {
			names = append(names, j.Nodes[id].Name)
		}
		if len(names) > 0 {
			f.Why = []string{"they are " + words.Some(names, mostNames)}
		}
		f.Why = append(f.Why, clip(j.world.ExplainPools())...)
		return f
	}
}

// unexpectedBlockages fails a step that did not finish and says nothing of that.
func (j *judge) unexpectedBlockages() {
	if slices.ContainsFunc(j.expectations, func(e *scenario.Expectation) bool { return e.Blocked != nil }) {
		return
	}
	for _, b := range j.world.Blocked() {
		j.faults = append(j.faults, func() Failure {
			f := j.blockage(b)
			f.Fix = strings.TrimPrefix(f.Fix+"; if this is meant, expect {blocked: true}", "; ")
			return f
		})
	}
}

func (j *judge) blockage(b sim.Blockage) Failure {
	f := Failure{Pos: b.Pos, Message: b.Message, Why: b.Why, Fix: b.Fix}
	if b.Workload != cluster.NoWorkload {
		f.Object = Object(j.State, b.Workload)
	}
	// A manifest may serve many scenarios, so the step that did not finish says more.
	if steps := j.world.Program.Scenario.Steps; j.world.Step > 0 && steps[j.world.Step-1].Pos.File != "" {
		f.Pos = steps[j.world.Step-1].Pos
	}
	return f
}

func story(b sim.Blockage) string { return b.Message + "\n" + strings.Join(b.Why, "\n") }

func (j *judge) blocked(e *scenario.Expectation) fault {
	blockages := j.world.Unfinished()
	explains := func(b sim.Blockage) bool { return e.Because == nil || strings.Contains(story(b), *e.Because) }
	if *e.Blocked && slices.ContainsFunc(blockages, explains) || !*e.Blocked && len(blockages) == 0 {
		return nil
	}
	return func() Failure {
		if len(blockages) == 0 {
			return Failure{Message: "expected this step to be blocked, but it left no drain or rollout unfinished"}
		}
		f := j.blockage(blockages[0])
		if *e.Blocked {
			f.Message, f.Fix = fmt.Sprintf("expected this step to be blocked because of %q, but the reason is another: %s", *e.Because, f.Message), ""
		} else {
			f.Message = "expected this step to finish, but " + f.Message
		}
		for _, b := range blockages[1:] {
			f.Why = slices.Concat(f.Why, []string{b.Message}, b.Why)
		}
		return f
	}
}
