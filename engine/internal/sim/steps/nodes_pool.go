package steps

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// fitPool changes the names of a pool's places, so that the nodes it has fill them even when a
// `replace` has numbered them anew. It lists the nodes that are left over.
func fitPool(w *sim.World, g *scenario.NodeGroup, names []string) (surplus []cluster.NodeID) {
	st := w.State
	if g.Count == nil || g.Autoscale != nil {
		return nil
	}
	suits := func(place int, id cluster.NodeID) bool {
		return len(g.Zones) == 0 || st.Nodes[id].Zone() == g.Zones[place%len(g.Zones)]
	}
	filled := make([]bool, len(names))
	for id, n := range st.AllNodes() {
		place, err := strconv.Atoi(strings.TrimPrefix(n.Name, g.Name+"-"))
		switch {
		case err != nil || n.Pool != g.Name:
		case place >= 0 && place < len(names) && suits(place, id):
			filled[place] = true
		default:
			surplus = append(surplus, id)
		}
	}
	if len(surplus) == 0 {
		return nil
	}
	st.SortNodes(surplus)
	unused, taken := slices.Clone(names), map[string]bool{}
	for place := range names {
		if i := slices.IndexFunc(surplus, func(id cluster.NodeID) bool { return suits(place, id) }); !filled[place] && i >= 0 {
			names[place], filled[place] = st.Nodes[surplus[i]].Name, true
			surplus = slices.Delete(surplus, i, i+1)
		}
		if filled[place] {
			taken[names[place]] = true
		}
	}
	unused = slices.DeleteFunc(unused, func(name string) bool { return taken[name] })
	for place := range names {
		if !filled[place] {
			names[place], unused = unused[0], unused[1:]
			taken[names[place]] = true
		}
	}
	return slices.DeleteFunc(surplus, func(id cluster.NodeID) bool { return taken[st.Nodes[id].Name] })
}

// asDeclared gives the node that a pool's earlier short forms put in each place, or nil if it has none.
// like names the node that they start from, if any.
func asDeclared(w *sim.World, g *scenario.NodeGroup, forms []*scenario.NodeGroup) (nodeAt func(place int) *corev1.Node, like string) {
	var base *corev1.Node
	for i, form := range slices.Backward(forms) {
		if len(form.Like) == 0 {
			continue
		}
		if models := w.Scope().SelectNodes(form.Like); len(models) > 0 {
			model := w.State.Nodes[models[0]].NodeSpec
			base, like = sim.Fresh(model).Object, model.Name
		}
		forms = forms[i:]
		break
	}
	return func(place int) *corev1.Node {
		node := base
		for _, form := range forms {
			node = form.Node(g.Name, place, node)
		}
		return node
	}, like
}
