package expect

import (
	"fmt"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// placement is `onlyOn` or `neverOn`.
type placement struct {
	nodes  selector.Selector
	inside bool
	// where completes "expected to run …".
	where, fix string
}

func readOnlyOn(r scenario.Reader, n *document.Node) podCheck {
	return &placement{r.Selector(n), true, "only on", "send them there with a nodeSelector or a required node affinity; a toleration or a preference does not"}
}

func readNeverOn(r scenario.Reader, n *document.Node) podCheck {
	return &placement{r.Selector(n), false, "never on", "keep them away with a taint on those nodes, or a required node affinity with NotIn"}
}

func (p *placement) Selection() scenario.Selection { return scenario.Selection{Nodes: p.nodes} }

func (p *placement) evaluate(v *evaluator, g *group) mismatch {
	suits := func(n *cluster.Node) bool { return v.Node(p.nodes, n.NodeSpec) == p.inside }
	strays := v.without(g.running, func(id cluster.PodID) bool { return suits(v.nodeOf(id)) })
	if len(strays) == 0 {
		return nil
	}
	return func() Failure {
		return Failure{
			Message:   fmt.Sprintf("expected to run %s %s, but found %s", p.where, p.nodes, v.placements(strays)),
			Fix:       p.fix,
			Misplaced: v.misplacement(strays[:1], suits),
		}
	}
}
