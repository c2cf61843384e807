package steps

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// applyNodes creates the nodes of a short form. On those that exist it changes only what is
// written. A pool that is given a smaller count loses its last nodes, and one that grows keeps
// what its earlier short forms said.
func applyNodes(w *sim.World, g *scenario.NodeGroup, earlier []*scenario.NodeGroup) {
	st := w.State
	var like *cluster.NodeSpec
	if len(g.Like) > 0 {
		models := w.Scope().SelectNodes(g.Like)
		if len(models) == 0 {
			w.Errors.Addf(g.Like[0].Pos, "no node matches %s at this point%s", g.Like, diag.Suggest(g.Like.String(), nodeNames(w)))
			return
		}
		like = sim.Fresh(st.Nodes[models[0]].NodeSpec)
	}
	if updateAutoscaledPool(w, g, like) {
		return
	}
	pool, names := "", g.Names()
	if g.Count != nil {
		pool = g.Name
	}
	surplus := fitPool(w, g, names)
	added := -len(surplus)
	for _, name := range names {
		if st.NodeNamed(name) == cluster.NoNode {
			added++
		}
	}
	if st.NodeCount()+added > limits.Nodes {
		w.Fail(limits.TooManyNodes(g.Pos))
		return
	}
	declared, declaredLike := asDeclared(w, g, earlier)
	newNode := nodeMaker(g, pool)
	st.Nodes = slices.Grow(st.Nodes, max(added, 0))
	for i, name := range names {
		var model *corev1.Node
		id, copied := st.NodeNamed(name), ""
		switch {
		case like != nil:
			model, copied = like.Object, like.Name
		case id != cluster.NoNode:
			model = st.Nodes[id].Object
		default:
			model, copied = declared(i), declaredLike
		}
		if copied != "" {
			sim.CopyDrivers(st, copied, name)
		}
		if putNode(w, newNode(name, i, model)); copied != "" && id == cluster.NoNode && !w.Broken() {
			w.StartStaticPods(copied, st.NodeNamed(name))
		}
	}
	for _, id := range surplus {
		st.RemoveNode(id)
	}
	if g.Autoscale != nil {
		addPool(w, g, *g.Autoscale, []*cluster.NodeSpec{like})
	}
}

// nodeMaker makes the nodes of a group. Those with no model are twins of the first in their zone.
func nodeMaker(g *scenario.NodeGroup, pool string) func(name string, place int, model *corev1.Node) *cluster.NodeSpec {
	firsts := make([]*cluster.NodeSpec, max(len(g.Zones), 1))
	return func(name string, place int, model *corev1.Node) *cluster.NodeSpec {
		zone := place % len(firsts)
		if first := firsts[zone]; first != nil && model == nil {
			twin := *first
			twin.Name, twin.Object = name, g.Twin(first.Object, name)
			return &twin
		}
		spec := cluster.NewNodeSpec(g.Node(name, place, model), pool, g.Pos, g.Live)
		if model == nil {
			firsts[zone] = spec
		}
		return spec
	}
}

func nodeNames(w *sim.World) (names []string) {
	for _, n := range w.State.AllNodes() {
		names = append(names, n.Name, n.Pool)
	}
	return names
}
