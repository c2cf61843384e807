package expect

import (
	"fmt"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// podCount is `running`, `pending` or `total`.
type podCount struct {
	selectsNothing
	want selector.Count
	of   func(*group) []cluster.PodID
	// state completes "expected 3 …".
	state   string
	implied bool
}

func runningPods(g *group) []cluster.PodID { return g.running }

var impliedRunning = &podCount{want: selector.Count{Text: "all", All: true}, of: runningPods, state: "running", implied: true}

func readRunning(r scenario.Reader, n *document.Node) podCheck {
	return &podCount{want: readCount(r, n), of: runningPods, state: "running"}
}

func readPending(r scenario.Reader, n *document.Node) podCheck {
	return &podCount{want: readCount(r, n), of: func(g *group) []cluster.PodID { return g.pending }, state: "pending"}
}

func readTotal(r scenario.Reader, n *document.Node) podCheck {
	return &podCount{want: readCount(r, n), of: func(g *group) []cluster.PodID { return g.live }, state: "in total"}
}

func (c *podCount) evaluate(v *evaluator, g *group) mismatch {
	found := len(c.of(g))
	if c.want.Holds(found, g.wanted) {
		return nil
	}
	return func() Failure {
		f := Failure{Message: fmt.Sprintf("expected %s %s, found %d", spell(c.want, g.wanted), c.state, found)}
		f.Why, f.Fix = v.podStatus(g)
		if c.implied && len(g.live) == 0 && g.wanted == 0 {
			f.Fix = "an expectation with no count implies running: all, which needs a pod; write a count, or leave these out with except"
		}
		return f
	}
}
