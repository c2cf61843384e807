package scenario

import (
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// Expectation is something that must hold once a step has settled.
type Expectation struct {
	Pos diag.Pos
	// KeyPos is where each key was written: "running", "spread" and so on.
	KeyPos map[string]diag.Pos
	Name   string
	// Namespace is the expectation's own or else its step's. Empty means all.
	Namespace string
	Optional  bool

	// Its subject is Pods less Except, or Nodes, or the reports of the rule Violation, or else the
	// whole cluster.
	Pods, Except, Nodes selector.Selector
	Violation           string
	Check               Check
}

// Check is what an expectation says of its subject. Package expect defines each one.
type Check interface {
	// Selection is what it refers to besides the subject.
	Selection() Selection
}

func (l *loader) expectations(list *document.Node, namespace string) (all []Expectation) {
	for _, n := range list.Each() {
		e := Expectation{
			Pos:       n.Pos(),
			KeyPos:    make(map[string]diag.Pos, len(n.Items)),
			Name:      n.Get("name").Str(),
			Namespace: l.Namespace(n, namespace),
			Optional:  n.Get("optional").IsTrue(),
		}
		for _, field := range n.Items {
			e.KeyPos[field.Key] = field.KeyPos()
		}
		e.Check = l.grammar.Check(l, n, &e)
		all = append(all, e)
	}
	return all
}
