package expect

import (
	"fmt"

	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// nodeCount is an expectation about nodes.
type nodeCount struct {
	selectsNothing
	want selector.Count
}

func readNodeCount(r scenario.Reader, n *document.Node, e *scenario.Expectation) check {
	e.Nodes = r.Selector(n.Get("nodes"))
	return nodeCount{want: readCountKey(r, n)}
}

func (c nodeCount) evaluate(v *evaluator, e *scenario.Expectation) {
	nodes := v.SelectNodes(e.Nodes)
	if c.want.Holds(len(nodes), 0) {
		return
	}
	v.add(e, "count", func() Failure {
		f := Failure{Message: fmt.Sprintf("%s: expected %s, found %d", e.Nodes, spellOf(c.want, "node"), len(nodes))}
		var names []string
		for _, id := range nodes {
			names = append(names, v.Nodes[id].Name)
		}
		if len(names) > 0 {
			f.Why = []string{"they are " + words.Some(names, mostNames)}
		}
		f.Why = append(f.Why, clip(v.world.ExplainPools())...)
		return f
	})
}
