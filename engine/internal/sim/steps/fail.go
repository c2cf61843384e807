package steps

import (
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/nodelifecycle"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// failure makes nodes unreachable.
type failure struct{ Nodes }

func readFail(r scenario.Reader, n *document.Node, _ string) action {
	return failure{readNodesOrAny(r, n)}
}

func (a failure) tasks() []sim.Task {
	return []sim.Task{a.onEach(func(w *sim.World, id cluster.NodeID) {
		a.beginOutage(w, id, false)
		nodelifecycle.FailNode(w.State, id)
	})}
}
