package advice

import (
	"github.com/schedtest/sched-test/engine/internal/autoscaler/clusterautoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/daemonset"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// costPoolFull is below any obstacle on an existing node, since a pool is there to grow.
const costPoolFull = 8

// forPools is the advice about the closest of the nodes that the cluster autoscaler could add, and
// its cost. It is empty if there is no pool, or if one could take the pod as it is.
func forPools(w *sim.World, id cluster.PodID) (fix string, least float64) {
	if w.State.Pods[id].Pinned != cluster.NoNode {
		return "", 0
	}
	tried := map[*clusterautoscaler.Pool]bool{nil: true}
	for _, item := range w.Program.Items {
		if item.Nodes == nil || tried[w.ClusterAutoscaler().Pool(item.Nodes.Name)] {
			continue
		}
		pool := w.ClusterAutoscaler().Pool(item.Nodes.Name)
		tried[pool] = true
		for _, shape := range pool.Shapes {
			a := onNewNode(w, id, shape)
			found := a.obstacles()
			if size := sizeOf(w.State, pool.Name); size >= pool.Max {
				found = append(found, one(costPoolFull, "raise the pool's max from %d to %d", pool.Max, size+1)...)
			}
			if len(found) == 0 {
				return "", 0
			}
			if c := cost(found); c < costHopeless && (fix == "" || c < least) {
				fix, least = a.toPlaceOn("a new node of the pool "+pool.Name, found), c
			}
		}
	}
	return fix, least
}

func sizeOf(st *cluster.State, pool string) (size int) {
	for _, n := range st.AllNodes() {
		if n.Pool == pool {
			size++
		}
	}
	return size
}

// onNewNode tries a pod, in a copy of the world, on a new node that is like another and runs its DaemonSets' pods.
func onNewNode(w *sim.World, id cluster.PodID, like *cluster.NodeSpec) attempt {
	c := w.Unwatched()
	st, fresh := c.State, sim.Successor(c.State, like)
	sim.CopyCSINode(st, like.Name, fresh.Name)
	node := st.PutNode(fresh)
	daemonset.StartOn(w.Controllers, st, node)
	p := &st.Pods[id]
	return attempt{c, id, p, &p.Template.Pod.Spec, node, &st.Nodes[node]}
}
