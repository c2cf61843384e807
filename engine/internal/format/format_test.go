package format_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
	"github.com/schedtest/sched-test/engine/internal/testing/scenariotest"
)

// spy notes where each selector and topology that is read was written.
type spy struct {
	scenario.Reader
	read []diag.Pos
}

func (s *spy) Selector(n *document.Node) selector.Selector {
	sel := s.Reader.Selector(n)
	s.read = append(s.read, positions(sel)...)
	return sel
}

func (s *spy) KeyTerm(field *document.Node) selector.Term {
	s.read = append(s.read, field.KeyPos())
	return s.Reader.KeyTerm(field)
}

func (s *spy) Topology(n *document.Node) selector.Topology {
	s.read = append(s.read, n.Pos())
	return s.Reader.Topology(n)
}

func positions(sel selector.Selector) (all []diag.Pos) {
	for _, term := range sel {
		all = append(all, term.Pos)
	}
	return all
}

func (s *spy) mustBeIn(t *testing.T, selection scenario.Selection, subject selector.Selector) {
	declared := positions(slices.Concat(subject, selection.Nodes, selection.Objects, selection.Workloads))
	for _, pods := range selection.Pods {
		declared = append(declared, positions(pods.Selector)...)
	}
	for _, topology := range selection.Topologies {
		declared = append(declared, topology.Pos)
	}
	for _, pos := range s.read {
		if !slices.Contains(declared, pos) {
			t.Errorf("%s is read, and missing from its Selection", pos)
		}
	}
}

// A selector that is missing from a Selection escapes the typo check, and makes the search unsound.
func TestEveryStepAndExpectationSaysWhatItSelects(t *testing.T) {
	var keys []string
	spying := scenario.Grammar{
		Action: func(r scenario.Reader, field *document.Node, namespace string) (scenario.Action, string) {
			s := &spy{Reader: r}
			action, summary := steps.Read(s, field, namespace)
			if keys = append(keys, field.Key); action != nil {
				s.mustBeIn(t, action.Footprint().Selection, nil)
			}
			return action, summary
		},
		Check: func(r scenario.Reader, n *document.Node, e *scenario.Expectation) scenario.Check {
			s := &spy{Reader: r}
			check := expect.Read(s, n, e)
			keys = slices.AppendSeq(keys, maps.Keys(e.KeyPos))
			s.mustBeIn(t, check.Selection(), slices.Concat(e.Pods, e.Except, e.Nodes))
			return check
		},
	}
	if _, errs := scenario.Load("testdata/every-step.yaml", spying, scenario.Settings{}); len(errs) > 0 {
		t.Fatal(errs)
	}
	for _, key := range scenariotest.SchemaKeys(t, `^Step$|Expectation$`) {
		if key != "expect" && !slices.Contains(keys, key) {
			t.Errorf("testdata/every-step.yaml lacks the key %s", key)
		}
	}
}
