package steps

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/clusterautoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// addPool puts a pool under the cluster autoscaler. Its new nodes are the group's, made from the
// first model of each zone. A nil model is a plain node.
func addPool(w *sim.World, g *scenario.NodeGroup, bounds scenario.Autoscale, models []*cluster.NodeSpec) {
	pool := clusterautoscaler.Pool{Name: g.Name, Min: bounds.Min, Max: bounds.Max, BootTime: bounds.BootTime}
	for _, model := range models {
		name, object := g.Name+sim.SuccessorSuffix, (*corev1.Node)(nil)
		if model != nil {
			name, object = model.Name, model.Object
		}
		for i := range max(len(g.Zones), 1) {
			shape := sim.Fresh(cluster.NewNodeSpec(g.Node(name, i, object), g.Name, g.Pos, g.Live))
			if !slices.ContainsFunc(pool.Shapes, func(other *cluster.NodeSpec) bool { return other.Zone() == shape.Zone() }) {
				pool.Shapes = append(pool.Shapes, shape)
			}
		}
	}
	w.ClusterAutoscaler().AddPool(pool)
}

// updateAutoscaledPool applies a group to a pool that exists, and that is or becomes autoscaled,
// and reports whether it was one. Such a pool's nodes may have any names. As in a cloud, those
// that it has stay as they are, and what is written goes for new ones. A count is a least size.
func updateAutoscaledPool(w *sim.World, g *scenario.NodeGroup, like *cluster.NodeSpec) bool {
	st, known := w.State, w.ClusterAutoscaler().Pool(g.Name)
	if known == nil && g.Autoscale == nil {
		return false
	}
	var members []cluster.NodeID
	for id, n := range st.AllNodes() {
		if n.Pool == g.Name {
			members = append(members, id)
		}
	}
	st.SortNodes(members)
	var models []*cluster.NodeSpec
	switch {
	case known == nil && len(members) == 0:
		return false
	case like != nil && like.Pool != g.Name:
		models = append(models, like)
	case known != nil:
		models = known.Shapes
	default:
		for _, id := range members {
			models = append(models, st.Nodes[id].NodeSpec)
		}
	}
	bounds := g.Autoscale
	if bounds == nil {
		bounds = &scenario.Autoscale{Min: known.Min, Max: known.Max, BootTime: known.BootTime}
	}
	addPool(w, g, *bounds, models)
	if g.Count == nil || *g.Count <= len(members) {
		return true
	}
	if missing := *g.Count - len(members); st.NodeCount()+missing > limits.Nodes {
		w.Fail(limits.TooManyNodes(g.Pos))
	} else {
		w.ClusterAutoscaler().AddNodes(g.Name, missing)
	}
	return true
}
