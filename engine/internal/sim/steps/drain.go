package steps

import (
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/eviction"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Drain is kubectl drain --force --ignore-daemonsets --delete-emptydir-data.
type Drain struct{ Nodes }

func readDrain(r scenario.Reader, n *document.Node, _ string) action {
	return Drain{readNodesOrAny(r, n)}
}

// Footprint implements scenario.Action.
func (a Drain) Footprint() scenario.Footprint {
	f := a.Nodes.Footprint()
	f.MayBlock, f.Drains = true, true
	return f
}

func (a Drain) tasks() []sim.Task { return []sim.Task{a.onEach(beginDrain), evictListed} }

// beginDrain cordons a node and lists the pods to evict.
func beginDrain(w *sim.World, id cluster.NodeID) {
	setUnschedulable(w, id, true)
	w.Draining = true
	for pod, p := range w.State.PodsOn(id) {
		if p.Listed = false; eviction.Drainable(w.State, p) {
			w.List(pod)
		}
	}
}

// evictListed is one pass of a drain. The drain ends with a pass that evicts nothing, and has no pod
// to wait for.
func evictListed(w *sim.World, ch choice.Chooser) (done bool) {
	pods := w.Listed()
	if eviction.Evict(w.Host(), pods, "drain", ch) || len(pods) > 0 && w.AwaitPods(ch) {
		return false
	}
	w.DrainStuck = len(pods) > 0
	return true
}
