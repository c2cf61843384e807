package steps

import (
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Remove takes nodes and their pods away at once.
type Remove struct {
	Nodes
	// Outage makes it the loss of their domain, which then gives no new nodes.
	Outage bool
}

func readRemove(r scenario.Reader, n *document.Node, _ string) action {
	return Remove{Nodes: readNodesOrAny(r, n)}
}

func (a Remove) tasks() []sim.Task {
	return []sim.Task{a.onEach(func(w *sim.World, id cluster.NodeID) {
		if a.Outage {
			a.beginOutage(w, id, true)
		}
		w.State.RemoveNode(id)
	})}
}
