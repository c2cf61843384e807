package steps

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/nodelifecycle"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Nodes is what a step on nodes acts on: those selected or, with Any, one domain of them. Selector
// is then `among`, if that is written.
type Nodes struct {
	Selector selector.Selector
	Any      *selector.Topology
}

func readNodesOrAny(r scenario.Reader, n *document.Node) Nodes {
	if topology := n.Get("any"); topology != nil {
		return Nodes{Any: new(r.Topology(topology)), Selector: r.Selector(n.Get("among"))}
	}
	return Nodes{Selector: r.Selector(n)}
}

// Footprint implements scenario.Action.
func (a Nodes) Footprint() scenario.Footprint {
	f := scenario.Footprint{Selection: scenario.Selection{Nodes: a.Selector}, Any: a.Any}
	if a.Any != nil {
		f.Topologies = []selector.Topology{*a.Any}
	}
	return f
}

// onEach is a task that acts on all the nodes at once.
func (a Nodes) onEach(act func(w *sim.World, id cluster.NodeID)) sim.Task {
	return func(w *sim.World, ch choice.Chooser) bool {
		var ids []cluster.NodeID
		if a.Any != nil {
			ids = a.pickDomain(w, ch)
		} else {
			ids = selectNodes(w, a.Selector)
		}
		for _, id := range ids {
			act(w, id)
		}
		return true
	}
}

// selectNodes lists the nodes that a step acts on. To find none is an error, unless an empty
// pool may be the reason.
func selectNodes(w *sim.World, sel selector.Selector) []cluster.NodeID {
	ids := w.Scope().SelectNodes(sel)
	if len(ids) > 0 || len(sel) == 0 {
		return ids
	}
	mayBeEmpty := slices.ContainsFunc(w.Program.Items, func(item scenario.Item) bool {
		g := item.Nodes
		if g == nil && sim.AddsNodes(item) {
			return slices.ContainsFunc(sel, func(t selector.Term) bool { return t.Labels != nil || t.Names(nodeKind, item.Object.Name) })
		}
		return g != nil && g.Count != nil && (*g.Count == 0 || g.Autoscale != nil) &&
			slices.ContainsFunc(sel, func(t selector.Term) bool { return t.Labels != nil || t.Names(nodeKind, g.Name) })
	})
	if mayBeEmpty {
		w.Eventf("no node matches %s", sel)
	} else {
		w.Errors.Addf(sel[0].Pos, "no node matches %s at this step", sel)
	}
	return nil
}

// pickDomain takes one domain of an `any`. It asks even a canonical chooser, which may still want
// every domain tried.
func (a Nodes) pickDomain(w *sim.World, ch choice.Chooser) []cluster.NodeID {
	st := w.State
	among := selectNodes(w, a.Selector)
	if len(a.Selector) == 0 {
		for id := range st.AllNodes() {
			among = append(among, id)
		}
		st.SortNodes(among)
	}
	domains := map[string][]cluster.NodeID{}
	for _, id := range among {
		if domain, in := a.Any.Domain(st.Nodes[id].Object); in {
			domains[domain] = append(domains[domain], id)
		}
	}
	if len(domains) == 0 {
		if !w.Broken() {
			w.Errors.Addf(a.Any.Pos, "there is no %s to pick at this step", a.Any.Text)
		}
		return nil
	}
	tie := choice.Tie{Kind: choice.Domain, What: a.Any.Text}
	var domain string
	if a.Any.PerNode() {
		domain = st.Nodes[ch.Node(st, tie, among)].Name
	} else {
		names := slices.Sorted(maps.Keys(domains))
		domain = names[ch.Option(tie, names)]
	}
	w.Picked, w.Domain = nil, a.Any.Text+" "+domain
	for _, id := range domains[domain] {
		w.Picked = append(w.Picked, st.Nodes[id].Name)
	}
	w.Eventf("picked %s", w.Domain)
	return domains[domain]
}

// editNodes changes the nodes of a selector. removals names what the edit removes, and edit strikes
// out those that it finds: as for kubectl, to remove what no node has is an error.
func editNodes(w *sim.World, nodes selector.Selector, removals []string, edit func(node *corev1.Node, missing map[string]bool)) {
	ids := selectNodes(w, nodes)
	if len(ids) == 0 {
		return
	}
	missing := map[string]bool{}
	for _, what := range removals {
		missing[what] = true
	}
	for _, id := range ids {
		nodelifecycle.EditNode(w.State, id, func(node *corev1.Node) { edit(node, missing) })
	}
	for _, what := range slices.Sorted(maps.Keys(missing)) {
		w.Errors.Addf(nodes[0].Pos, "cannot remove the %s: none of the nodes %s has it", what, nodes)
	}
}
