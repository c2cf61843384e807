// Package expect judges a settled cluster by a scenario's expectations.
//
// Every check yields a fault, which is put into words only on demand. So the tie search, which needs
// a yes or a no, and the report, which needs the whole story, share one implementation.
package expect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/words"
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
}

// Report is what a rule said of the settled cluster.
type Report struct {
	Rule, Message string
	// Owner is what it is about, by a name that no tie-break and no rollout changes. It may be empty.
	Owner string
	Deny  bool
}

// fault describes a failure. It must be called before the cluster changes.
type fault func() Failure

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
	j := p.judge(w, reports, 1)
	j.step()
	return len(j.faults) == 0
}

// Failures is Holds in full.
func (p *Plan) Failures(w *sim.World, reports []Report) []Failure {
	j := p.judge(w, reports, unlimited)
	j.step()
	var failures []Failure
	for _, describe := range j.faults {
		failures = append(failures, describe())
	}
	return failures
}

const (
	unlimited = -1
	// mostWorkloads is how many workloads one `each` may fail before the rest are only counted.
	mostWorkloads = 10
)

// judge looks at one settled step.
type judge struct {
	selecting
	world        *sim.World
	expectations []*scenario.Expectation
	reports      []Report
	faults       []fault
	enough       int
	admitting    map[admission]map[string]bool
}

func (p *Plan) judge(w *sim.World, reports []Report, enough int) *judge {
	expectations := p.steps[w.Step]
	return &judge{selecting: newSelecting(w.Scope(), len(expectations)), world: w, expectations: expectations, reports: reports, enough: enough}
}

func (j *judge) done() bool { return j.enough != unlimited && len(j.faults) >= j.enough }

func (j *judge) step() {
	j.unexpectedBlockages()
	for _, e := range j.expectations {
		switch {
		case j.done():
			return
		case e.Pods != nil:
			j.pods(e)
		case e.Nodes != nil:
			j.add(e, "count", j.nodeCount(e))
		case e.Blocked != nil:
			j.add(e, "blocked", j.blocked(e))
		default:
			j.add(e, "violation", j.violation(e))
		}
	}
}

// add records a fault, if there is one, at the key that states what was expected.
func (j *judge) add(e *scenario.Expectation, key string, describe fault) {
	if describe == nil {
		return
	}
	j.faults = append(j.faults, func() Failure {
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

// podChecks are the keys of an expectation about pods. Each check passes where its key is not written.
var podChecks = []struct {
	key   string
	check func(*judge, *group) fault
}{
	{"running", (*judge).running},
	{"pending", (*judge).pending},
	{"total", (*judge).total},
	{"evicted", (*judge).evicted},
	{"preempted", (*judge).preempted},
	{"minRunning", (*judge).minRunning},
	{"maxRunning", (*judge).maxRunning},
	{"onlyOn", (*judge).onlyOn},
	{"neverOn", (*judge).neverOn},
	{"spread", (*judge).spread},
	{"near", (*judge).near},
	{"apartFrom", (*judge).apartFrom},
	{"requests", (*judge).requests},
	{"recommended", (*judge).recommended},
	{"because", (*judge).because},
	{"headroom", (*judge).headroom},
}

func (j *judge) pods(e *scenario.Expectation) {
	failed, warn := 0, j.enough == unlimited
	for _, g := range j.groups(e) {
		before := len(j.faults)
		for _, c := range podChecks {
			if describe := c.check(j, g); describe != nil {
				j.add(e, c.key, func() Failure { return j.about(g, describe()) })
				if j.done() {
					return
				}
			}
		}
		if len(j.faults) > before {
			if failed++; failed > mostWorkloads {
				j.faults = j.faults[:before]
			}
		} else if warn {
			if key, describe := j.idle(g); describe != nil {
				j.add(e, key, func() Failure { return j.about(g, describe()) })
				warn = false
			}
		}
	}
	if failed > mostWorkloads {
		j.add(e, "each", func() Failure {
			return Failure{Message: fmt.Sprintf("%s: this fails for %s more", e.Pods, words.Count(failed-mostWorkloads, "workload"))}
		})
	}
}

// about names the pods that a failure is about.
func (j *judge) about(g *group, f Failure) Failure {
	subject := g.Pods.String()
	if len(g.workloads) == 1 {
		f.Object = Object(j.State, g.workloads[0])
	}
	switch {
	case g.EachWorkload && f.Object != "":
		subject = f.Object
	case g.Except != nil:
		subject += " except " + g.Except.String()
	}
	f.Message = subject + ": " + f.Message
	return f
}

// Object names a workload as findings do: "deployment/web in shop".
func Object(st *cluster.State, id cluster.WorkloadID) string {
	w := &st.Workloads[id]
	return strings.TrimSuffix(w.Ref()+" in "+w.Namespace, " in default")
}
