package steps

import (
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/nodelifecycle"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Replace is a pool upgrade: for one node after another it adds its like, drains it and removes it.
type Replace struct{ Nodes }

func readReplace(r scenario.Reader, n *document.Node, _ string) action {
	return Replace{Nodes{Selector: r.Selector(n)}}
}

// Footprint implements scenario.Action.
func (a Replace) Footprint() scenario.Footprint {
	f := a.Nodes.Footprint()
	f.MayBlock, f.Drains, f.ReplacesNodes = true, true, true
	return f
}

func (a Replace) tasks() []sim.Task {
	return []sim.Task{a.onEach(func(w *sim.World, id cluster.NodeID) { w.State.Nodes[id].Upgrade = cluster.UpgradeDue }), upgrade}
}

// The stages of a pool upgrade, for each node.
const (
	addingSuccessor = iota
	beginningDrain
	finishingDrain
)

func upgrade(w *sim.World, ch choice.Chooser) (done bool) {
	w.IgnorePods()
	st := w.State
	var due []cluster.NodeID
	current := cluster.NoNode
	for id, n := range st.AllNodes() {
		switch n.Upgrade {
		case cluster.UpgradeDue:
			due = append(due, id)
		case cluster.Upgrading:
			current = id
		case cluster.NoUpgrade:
		}
	}
	switch {
	case w.Stage == addingSuccessor && len(due) == 0:
		return true
	case w.Stage == addingSuccessor:
		current = ch.Node(st, choice.Tie{Kind: choice.NodeOrder, What: "replaced next"}, due)
		st.Nodes[current].Upgrade, w.Stage = cluster.Upgrading, beginningDrain
		addSuccessor(w, st.Nodes[current].NodeSpec)
	case w.Stage == beginningDrain:
		beginDrain(w, current)
		w.Stage = finishingDrain
	case evictListed(w, ch):
		if w.DrainStuck {
			return true
		}
		st.RemoveNode(current)
		w.Stage = addingSuccessor
	}
	return false
}

func addSuccessor(w *sim.World, old *cluster.NodeSpec) {
	fresh := sim.Successor(w.State, old)
	sim.CopyDrivers(w.State, old.Name, fresh.Name)
	nodelifecycle.PutNode(w.State, fresh)
	w.StartStaticPods(old.Name, w.State.NodeNamed(fresh.Name))
	w.Eventf("added %s to replace %s", fresh.Name, old.Name)
}
