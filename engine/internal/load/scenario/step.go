package scenario

import (
	"cmp"
	"iter"
	"time"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// Step is one action and what must hold after it.
type Step struct {
	Pos diag.Pos
	// Name is as written, or else the action in a few words: "drain worker-1".
	Name string
	// Namespace is empty unless written.
	Namespace string
	Action    Action
	Expect    []Expectation
	// WaitUntilStable lets time pass after the action, in periods of this length, for as long as
	// that brings pods closer to running. Only `check` sets it.
	WaitUntilStable time.Duration
	// Continues makes the step answer for the rollouts that the one before began. Only `check` sets it.
	Continues bool
}

// Action is what a step does. Package steps defines each one, and all others know it by its Footprint.
type Action interface{ Footprint() Footprint }

// PicksDomain reports whether the step has an `any`.
func (s Step) PicksDomain() bool { return s.Action.Footprint().Any != nil }

// StepName names a step by its number. The start is 0.
func (s *Scenario) StepName(step int) string {
	if step == 0 {
		return "start"
	}
	return s.Steps[step-1].Name
}

// StepPos is where a step is written. The start is where the scenario is.
func (s *Scenario) StepPos(step int) diag.Pos {
	if step <= 0 {
		return s.Pos
	}
	return s.Steps[step-1].Pos
}

// Footprints yields each step with the footprint of its action.
func (s *Scenario) Footprints() iter.Seq2[*Step, Footprint] {
	return func(yield func(*Step, Footprint) bool) {
		for i := range s.Steps {
			if !yield(&s.Steps[i], s.Steps[i].Action.Footprint()) {
				return
			}
		}
	}
}

func (l *loader) steps(list *document.Node) (steps []Step) {
	if all := list.Each(); len(all) > limits.Steps {
		l.Errs.Addf(all[limits.Steps].Pos(), "there are more than the limit of %d steps", limits.Steps)
		return nil
	}
	var waited time.Duration
	for _, n := range list.Each() {
		step := l.step(n)
		if step.Action != nil {
			if waited += step.Action.Footprint().Duration; waited > limits.VirtualTime {
				l.Check(n.Get("wait").Pos(), selector.ErrTooLong)
				waited = 0
			}
		}
		steps = append(steps, step)
	}
	return steps
}

func (l *loader) step(n *document.Node) Step {
	step := Step{Pos: n.Pos(), Namespace: l.Namespace(n, "")}
	var first *document.Node
	for _, field := range n.Items {
		if field.Key == "name" || field.Key == "namespace" || field.Key == "expect" {
			continue
		}
		if first != nil {
			l.Errs.Addf(field.KeyPos(), "a step takes one action, and this one has %s already; start another step with `- %s:`", first.Key, field.Key)
		}
		action, summary := l.grammar.Action(l, field, step.Namespace)
		if first == nil {
			first, step.Action = field, action
			step.Name = cmp.Or(n.Get("name").Str(), document.Shorten(field.Key+" "+summary))
		}
	}
	if first == nil && !n.Incomplete {
		l.Errs.Addf(n.Pos(), "this step has no action, such as apply, drain or wait; an expect goes in the step that it checks")
	}
	step.Expect = l.expectations(n.Get("expect"), step.Namespace)
	return step
}
