package steps

import (
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Remove takes nodes and their pods away at once.
type Remove struct{ Nodes }

func readRemove(r scenario.Reader, n *document.Node, _ string) action {
	return Remove{readNodesOrAny(r, n)}
}

func (a Remove) tasks() []sim.Task {
	return []sim.Task{a.onEach(func(w *sim.World, id cluster.NodeID) { w.State.RemoveNode(id) })}
}
