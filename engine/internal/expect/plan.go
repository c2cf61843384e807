// Package expect judges a settled cluster by a scenario's expectations.
//
// Every check yields a mismatch, which is put into words only on demand. So the tie search, which needs
// a yes or a no, and the report, which needs the details, share one implementation.
package expect

import (
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Failure is something that did not hold.
type Failure struct {
	Pos diag.Pos
	// Message says what was expected and what happened.
	Message string
	// Object is the workload that it is about, if it is about one.
	Object string
	Why    []string
	Fix    string
	// Misplaced is set if the scheduler's choice of a node is to blame.
	Misplaced *Misplacement
	// Idle marks no failure but a warning: the expectation held, with nothing to judge. Only Failures gives these.
	Idle bool
	// Invalid means that the expectation cannot be evaluated, which is an error in the input.
	Invalid bool
}

// Report is what a rule said of the settled cluster.
type Report struct {
	Rule, Message string
	// Owner is what it is about, by a name that no tie-break and no rollout changes. It may be empty.
	Owner string
	Deny  bool
}

// mismatch describes a failure. It must be called before the cluster changes.
type mismatch func() Failure

// Plan is a scenario's expectations, by step.
type Plan struct {
	steps [][]*scenario.Expectation
}

// NewPlan takes every expectation but the absent ones.
func NewPlan(sc *scenario.Scenario, absent []*scenario.Expectation) *Plan {
	p := &Plan{}
	add := func(written []scenario.Expectation) {
		var kept []*scenario.Expectation
		for i := range written {
			if e := &written[i]; !slices.Contains(absent, e) {
				kept = append(kept, e)
			}
		}
		p.steps = append(p.steps, kept)
	}
	add(sc.Expect)
	for _, step := range sc.Steps {
		add(step.Expect)
	}
	return p
}

// Holds reports whether the step that has just settled meets its expectations.
// The world's Watcher must be the plan's.
func (p *Plan) Holds(w *sim.World, reports []Report) bool {
	v := p.evaluator(w, reports, 1)
	v.step()
	return len(v.mismatches) == 0
}

// Failures is Holds in full.
func (p *Plan) Failures(w *sim.World, reports []Report) []Failure {
	v := p.evaluator(w, reports, unlimited)
	v.step()
	var failures []Failure
	for _, describe := range v.mismatches {
		failures = append(failures, describe())
	}
	return failures
}

const unlimited = -1

// evaluator looks at one settled step.
type evaluator struct {
	selecting
	world        *sim.World
	expectations []*scenario.Expectation
	reports      []Report
	mismatches   []mismatch
	enough       int
	// admitting and neighbourhoods spare the groups of an expectation the same work.
	admitting      map[admission]map[string]bool
	neighbourhoods map[*neighbours]*neighbourhood
}

func (p *Plan) evaluator(w *sim.World, reports []Report, enough int) *evaluator {
	expectations := p.steps[w.Step]
	return &evaluator{selecting: newSelecting(w.Scope(), len(expectations)), world: w, expectations: expectations, reports: reports, enough: enough}
}

func (v *evaluator) done() bool { return v.enough != unlimited && len(v.mismatches) >= v.enough }

func (v *evaluator) step() {
	v.unexpectedBlockages()
	for _, e := range v.expectations {
		if v.done() {
			return
		}
		e.Check.(check).evaluate(v, e)
	}
}

// add records a mismatch, if there is one, at the key that states what was expected.
func (v *evaluator) add(e *scenario.Expectation, key string, describe mismatch) {
	if describe == nil {
		return
	}
	v.mismatches = append(v.mismatches, func() Failure {
		f := describe()
		pos, written := e.KeyPos[key]
		if f.Pos = pos; !written {
			f.Pos = e.Pos
		}
		if e.Name != "" {
			f.Message = e.Name + ": " + f.Message
		}
		return f
	})
}

// Object names a workload as findings do: "deployment/web in shop".
func Object(st *cluster.State, id cluster.WorkloadID) string {
	w := &st.Workloads[id]
	return strings.TrimSuffix(w.Ref()+" in "+w.Namespace, " in default")
}
