package steps

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/nodelifecycle"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// cordon is kubectl cordon or uncordon.
type cordon struct {
	Nodes
	unschedulable bool
}

func readCordon(r scenario.Reader, n *document.Node, _ string) action {
	return cordon{Nodes{Selector: r.Selector(n)}, true}
}

func readUncordon(r scenario.Reader, n *document.Node, _ string) action {
	return cordon{Nodes{Selector: r.Selector(n)}, false}
}

func (a cordon) tasks() []sim.Task {
	return []sim.Task{a.onEach(func(w *sim.World, id cluster.NodeID) { setUnschedulable(w, id, a.unschedulable) })}
}

func setUnschedulable(w *sim.World, id cluster.NodeID, unschedulable bool) {
	nodelifecycle.EditNode(w.State, id, func(node *corev1.Node) { node.Spec.Unschedulable = unschedulable })
}
