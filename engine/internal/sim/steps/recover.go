package steps

import (
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/nodelifecycle"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// recovery brings failed nodes back.
type recovery struct{ Nodes }

func readRecover(r scenario.Reader, n *document.Node, _ string) action {
	return recovery{Nodes{Selector: r.Selector(n)}}
}

func (a recovery) tasks() []sim.Task {
	recoverNodes := a.onEach(func(w *sim.World, id cluster.NodeID) { nodelifecycle.RecoverNode(w.State, id) })
	return []sim.Task{func(w *sim.World, ch choice.Chooser) bool {
		if endOutages(w, a.Selector) && len(w.Scope().SelectNodes(a.Selector)) == 0 {
			return true
		}
		return recoverNodes(w, ch)
	}}
}
