package expect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/advice"
)

// blocked says whether the step's drain or rollout cannot finish.
type blocked struct {
	want bool
	// because is a text in the reason, or empty.
	because string
}

func readBlocked(r scenario.Reader, n *document.Node, _ *scenario.Expectation) check {
	c := blocked{want: n.Get("blocked").IsTrue()}
	if because := n.Get("because"); because != nil {
		if c.because = readText(r, because); !c.want {
			r.Errorf(because.KeyPos(), "because does not go with blocked: false")
		}
	}
	return c
}

func (c blocked) Selection() scenario.Selection {
	if c.because == "" {
		return scenario.Selection{}
	}
	return scenario.Selection{Texts: []string{c.because}}
}

func (c blocked) evaluate(v *evaluator, e *scenario.Expectation) {
	blockages := v.world.Unfinished()
	explains := func(b sim.Blockage) bool {
		return strings.Contains(b.Message+"\n"+strings.Join(b.Why, "\n"), c.because)
	}
	if c.want && slices.ContainsFunc(blockages, explains) || !c.want && len(blockages) == 0 {
		return
	}
	v.add(e, "blocked", func() Failure {
		if len(blockages) == 0 {
			return Failure{Message: "expected this step to be blocked, but it left no drain or rollout unfinished"}
		}
		f := v.blockage(blockages[0])
		if c.want {
			f.Message, f.Fix = fmt.Sprintf("expected this step to be blocked because of %q, but the reason is another: %s", c.because, f.Message), ""
		} else {
			f.Message = "expected this step to finish, but " + f.Message
		}
		for _, b := range blockages[1:] {
			f.Why = slices.Concat(f.Why, []string{b.Message}, b.Why)
		}
		return f
	})
}

// unexpectedBlockages fails a step that did not finish and says nothing of that.
func (v *evaluator) unexpectedBlockages() {
	if slices.ContainsFunc(v.expectations, func(e *scenario.Expectation) bool {
		_, is := e.Check.(blocked)
		return is
	}) {
		return
	}
	for _, b := range v.world.Blocked() {
		v.mismatches = append(v.mismatches, func() Failure {
			f := v.blockage(b)
			f.Fix = strings.TrimPrefix(f.Fix+"; if this is meant, expect {blocked: true}", "; ")
			return f
		})
	}
}

func (v *evaluator) blockage(b sim.Blockage) Failure {
	f := Failure{Pos: b.Pos, Message: b.Message, Why: b.Why, Fix: advice.ForBlockage(v.world, b)}
	if b.Workload != cluster.NoWorkload {
		f.Object = Object(v.State, b.Workload)
	}
	// A manifest may serve many scenarios, so the step that did not finish says more.
	if steps := v.world.Program.Scenario.Steps; v.world.Step > 0 && steps[v.world.Step-1].Pos.File != "" {
		f.Pos = steps[v.world.Step-1].Pos
	}
	return f
}
