package expect

import (
	"fmt"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// pods is an expectation about pods.
type pods struct {
	eachWorkload bool
	checks       []keyedCheck
	// watched has those of the checks that need a history.
	watched []historyCheck
}

// podCheck is one key of an expectation about pods.
type podCheck interface {
	scenario.Check
	// evaluate gives nil if the check holds.
	evaluate(v *evaluator, g *group) mismatch
}

type podKey struct {
	key  string
	read func(r scenario.Reader, value *document.Node) podCheck
	sort checkSort
}

type checkSort uint8

const (
	// A counting check says how many pods there are. An expectation with none implies `running: all`.
	counting checkSort = iota
	// A perPod check holds where there is no pod, which earns a warning.
	perPod
	perWorkload
)

type keyedCheck struct {
	podCheck
	key  string
	sort checkSort
}

// mostWorkloads is how many workloads one `each` may fail before the rest are only counted.
const mostWorkloads = 10

func readPods(r scenario.Reader, n *document.Node, e *scenario.Expectation) check {
	e.Pods, e.Except = r.Selector(n.Get("pods")), r.Selector(n.Get("except"))
	p := &pods{eachWorkload: n.Get("each") != nil}
	for _, k := range podChecks {
		if value := n.Get(k.key); value != nil {
			c := k.read(r, value)
			p.checks = append(p.checks, keyedCheck{c, k.key, k.sort})
			if watched, ok := c.(historyCheck); ok {
				p.watched = append(p.watched, watched)
			}
		}
	}
	if !slices.ContainsFunc(p.checks, func(c keyedCheck) bool { return c.sort == counting }) {
		p.checks = slices.Insert(p.checks, 0, keyedCheck{impliedRunning, "running", counting})
	}
	return p
}

func (p *pods) Selection() (all scenario.Selection) {
	for _, c := range p.checks {
		all.Add(c.Selection())
	}
	return all
}

func (p *pods) evaluate(v *evaluator, e *scenario.Expectation) {
	failed, warn := 0, v.enough == unlimited
	for _, g := range v.groups(e, p.eachWorkload) {
		before := len(v.mismatches)
		for _, c := range p.checks {
			if describe := c.evaluate(v, g); describe != nil {
				v.add(e, c.key, func() Failure { return v.about(g, describe()) })
				if v.done() {
					return
				}
			}
		}
		if len(v.mismatches) > before {
			if failed++; failed > mostWorkloads {
				v.mismatches = v.mismatches[:before]
			}
		} else if warn {
			if key, describe := p.idle(v, g); describe != nil {
				v.add(e, key, func() Failure { return v.about(g, describe()) })
				warn = false
			}
		}
	}
	if failed > mostWorkloads {
		v.add(e, "each", func() Failure {
			return Failure{Message: fmt.Sprintf("%s: this fails for %s more", e.Pods, words.Count(failed-mostWorkloads, "workload"))}
		})
	}
}

// about names the pods that a failure is about.
func (v *evaluator) about(g *group, f Failure) Failure {
	subject := g.Pods.String()
	if len(g.workloads) == 1 {
		f.Object = Object(v.State, g.workloads[0])
	}
	switch {
	case g.eachWorkload && f.Object != "":
		subject = f.Object
	case g.Except != nil:
		subject += " except " + g.Except.String()
	}
	f.Message = subject + ": " + f.Message
	return f
}
