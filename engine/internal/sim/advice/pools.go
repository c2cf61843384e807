package advice

import (
	"cmp"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/karpenter"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/daemonset"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// costPoolFull is below any obstacle on an existing node, since a pool is there to grow.
const costPoolFull = 8

// newNode is one that an autoscaler could add, with what its pool's bounds put in the way.
type newNode struct {
	spec   *cluster.NodeSpec
	pool   string
	bounds []obstacle
}

// forPools is the advice about the closest of the nodes that autoscalers could add, and its cost.
// It is empty if there is no pool, or if the cluster autoscaler could take the pod as it is.
func forPools(w *sim.World, id cluster.PodID) (fix string, least float64) {
	if w.State.Pods[id].Pinned != cluster.NoNode {
		return "", 0
	}
	closest, served := w.Karpenter().ClosestNodes(id)
	if served {
		return "let Karpenter launch a node, with a step such as `wait: 2m`", 0
	}
	for _, n := range append(ofPools(w), ofNodePools(closest)...) {
		a := onNewNode(w, id, n.spec)
		found := append(a.obstacles(), n.bounds...)
		if len(found) == 0 {
			return "", 0
		}
		if c := cost(found); fix == "" || c < least {
			fix, least = cmp.Or(hopeless(found), a.toPlaceOn("a new node of "+n.pool, found)), c
		}
	}
	return fix, least
}

func ofPools(w *sim.World) (all []newNode) {
	for _, pool := range w.AutoscaledPools() {
		var bounds []obstacle
		if size := sizeOf(w.State, pool.Name); size >= pool.Max {
			bounds = one(costPoolFull, "raise the pool's max from %d to %d", pool.Max, size+1)
		}
		for _, shape := range pool.Shapes {
			all = append(all, newNode{shape, "the pool " + pool.Name, bounds})
		}
	}
	return all
}

func ofNodePools(closest []karpenter.Closest) (all []newNode) {
	for _, c := range closest {
		n := newNode{spec: c.Node, pool: "the NodePool " + c.Node.Pool}
		if len(c.Raises) > 0 {
			n.bounds = one(costPoolFull, "raise the pool's %s", strings.Join(c.Raises, " and "))
		}
		all = append(all, n)
	}
	return all
}

func sizeOf(st *cluster.State, pool string) (size int) {
	for _, n := range st.AllNodes() {
		if n.Pool == pool {
			size++
		}
	}
	return size
}

// onNewNode tries a pod, in a copy of the world, on a new node that is like another and runs its static and DaemonSets' pods.
func onNewNode(w *sim.World, id cluster.PodID, like *cluster.NodeSpec) attempt {
	c := w.Unwatched()
	st, fresh := c.State, sim.Successor(c.State, like)
	sim.CopyDrivers(st, like.Name, fresh.Name)
	node := st.PutNode(fresh)
	c.StartStaticPods(like.Name, node)
	daemonset.StartOn(w.Controllers, st, node)
	p := &st.Pods[id]
	return attempt{c, id, p, &p.Template.Pod.Spec, node, &st.Nodes[node]}
}
