package sim

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

// applyNodes creates the nodes of a short form. On those that exist it changes only what is
// written. A pool that is given a smaller count loses its last nodes, and one that grows keeps
// what was written of it before.
func (w *World) applyNodes(g *scenario.NodeGroup) {
	st := w.State
	var like *cluster.NodeSpec
	if len(g.Like) > 0 {
		models := w.Scope().SelectNodes(g.Like)
		if len(models) == 0 {
			w.Errors.Addf(g.Like[0].Pos, "no node matches %s at this point%s", g.Like, diag.Suggest(g.Like.String(), w.nodeNames()))
			return
		}
		like = Fresh(st.Nodes[models[0]].NodeSpec)
	}
	if w.updateAutoscaledPool(g, like) {
		return
	}
	pool, names := "", g.Names()
	if g.Count != nil {
		pool = g.Name
	}
	surplus := w.fitPool(g, names)
	added := -len(surplus)
	for _, name := range names {
		if st.NodeNamed(name) == cluster.NoNode {
			added++
		}
	}
	if st.NodeCount()+added > limits.Nodes {
		w.Errors.Addf(g.Pos, "this makes more than the limit of %d nodes", limits.Nodes)
		return
	}
	declared, newNode := w.asDeclared(g), nodeMaker(g, pool)
	st.Nodes = slices.Grow(st.Nodes, max(added, 0))
	for i, name := range names {
		var model *corev1.Node
		switch id := st.NodeNamed(name); {
		case like != nil:
			model = like.Object
			copyCSINode(w.State, like.Name, name)
		case id != cluster.NoNode:
			model = st.Nodes[id].Object
		default:
			model = declared(i)
		}
		w.putNode(newNode(name, i, model))
	}
	for _, id := range surplus {
		st.RemoveNode(id)
	}
	if g.Autoscale != nil {
		w.addPool(g, *g.Autoscale, []*cluster.NodeSpec{like})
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

func (w *World) nodeNames() (names []string) {
	for _, n := range w.State.AllNodes() {
		names = append(names, n.Name, n.Pool)
	}
	return names
}

// Fresh is a node as a new one of its kind would be: healthy, and not cordoned.
func Fresh(spec *cluster.NodeSpec) *cluster.NodeSpec {
	fresh := controller.Healthy(spec)
	fresh.Object.Spec.Unschedulable = false
	fresh.Object.Spec.Taints = slices.DeleteFunc(fresh.Object.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnschedulable })
	return fresh
}

// copyCSINode gives a new node the drivers and attach limits of the one that it is like.
func copyCSINode(st *cluster.State, from, to string) {
	if o := st.Object(cluster.KeyOf(cluster.CSINodes, "", from)); o != nil {
		copied, typed := *o, *o.Typed.(*storagev1.CSINode)
		copied.Name, typed.Name = to, to
		copied.Typed, copied.Raw = &typed, nil
		st.PutObject(&copied)
	}
}

func (w *World) applyNodeObject(o *api.Object, node *corev1.Node) {
	switch id := w.State.NodeNamed(o.Name); {
	case id == cluster.NoNode && w.State.NodeCount() >= limits.Nodes:
		w.Fail(diag.Errorf(o.Pos, "this makes more than the limit of %d nodes", limits.Nodes))
	case id != cluster.NoNode && !o.Live:
		node = reappliedNode(w.State.Nodes[id].Object, cmp.Or(w.Program.earlierNodes[o], &corev1.Node{}), node)
	}
	w.putNode(cluster.NewNodeSpec(node, cluster.PoolOf(node), o.Pos, o.Live))
}

// reappliedNode is what kubectl apply leaves: what neither this manifest nor the last has, stays.
func reappliedNode(live, last, applied *corev1.Node) *corev1.Node {
	merged := *applied
	merged.Labels = map[string]string{}
	for key, value := range live.Labels {
		if _, written := last.Labels[key]; !written || key == corev1.LabelHostname {
			merged.Labels[key] = value
		}
	}
	maps.Copy(merged.Labels, applied.Labels)
	if len(applied.Spec.Taints) == 0 && len(last.Spec.Taints) == 0 {
		merged.Spec.Taints = live.Spec.Taints
	}
	merged.Spec.Unschedulable = applied.Spec.Unschedulable || live.Spec.Unschedulable && !last.Spec.Unschedulable
	if len(applied.Status.Allocatable) == 0 {
		merged.Status = live.Status
	}
	return &merged
}

// earlierNodes leads from each manifest of a Node to the last one before it of that name.
func earlierNodes(items []scenario.Item) map[*api.Object]*corev1.Node {
	earlier, last := map[*api.Object]*corev1.Node{}, map[string]*corev1.Node{}
	for _, item := range items {
		if o := item.Object; o != nil && !o.Live {
			if node, ok := o.Typed.(*corev1.Node); ok {
				earlier[o], last[o.Name] = last[o.Name], node
			}
		}
	}
	return earlier
}

// putNode keeps a node's pool and its failure across an update, and reads a failure from a snapshot.
func (w *World) putNode(spec *cluster.NodeSpec) {
	failing := slices.ContainsFunc(spec.Object.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status != corev1.ConditionTrue
	})
	if id := w.State.NodeNamed(spec.Name); id != cluster.NoNode {
		was := w.State.Nodes[id].NodeSpec
		if spec.Pool == "" {
			spec.Pool = was.Pool
		}
		if was.Failed {
			w.Controllers.PutNode(controller.FailedLike(spec, was))
			return
		}
	}
	if id := w.Controllers.PutNode(spec); failing {
		w.Controllers.FailNode(id)
	}
}
