package check

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/whatif"
	"github.com/schedtest/sched-test/engine/internal/words"
)

const (
	// scaleDownTime is long enough for an autoscaler to remove the nodes that a rollout's surge added.
	scaleDownTime = 30 * time.Minute
	// scaleDownWork bounds what that may cost on each side, to about half a second.
	scaleDownWork = 5_000_000
	// mostConsolidated is the number of nodes at which one pass of Karpenter costs that much.
	mostConsolidated = 1000
)

// scaledDown gives the cluster without and with the change time to scale down, so that they can be compared.
func scaledDown(before, after *sim.World, clusterChanges bool) (was, now *sim.World, notes []string) {
	if !before.Program.AddsNodes && !after.Program.AddsNodes {
		return before, after, nil
	}
	// Two runs that ask the same of the same pools would differ only by chance.
	if !clusterChanges && sameNodePools(before, after) && maps.Equal(poolLoads(before.State), poolLoads(after.State)) {
		return before, after, nil
	}
	if len(after.State.Objects(cluster.NodePools)) == 0 || after.State.NodeCount() <= mostConsolidated {
		if was = whatif.Later(before, scaleDownTime, scaleDownWork); was != nil {
			now = whatif.Later(after, scaleDownTime, scaleDownWork)
		}
	}
	if now == nil {
		return before, after, []string{"the impact still has the nodes that autoscalers would remove later, since that takes too long to simulate on this cluster"}
	}
	if gone := shownNodesGone(before.State, was.State); gone > 1 {
		notes = []string{"the impact on nodes and cost is rough, since autoscalers would remove " + words.Count(gone, "node") + " without the change too"}
	}
	return was, now, notes
}

// shownNodesGone counts the nodes with a snapshot's pods that a later state lacks.
func shownNodesGone(st, later *cluster.State) int {
	gone := map[cluster.NodeID]bool{}
	for _, p := range st.AllPods() {
		if p.Origin != nil && !p.Pending() && later.Nodes[p.Node].Gone {
			gone[p.Node] = true
		}
	}
	return len(gone)
}

// poolLoad is the nodes of one pool, and what their pods take.
type poolLoad struct {
	nodes int
	taken cluster.Room
}

func poolLoads(st *cluster.State) map[string]poolLoad {
	loads := map[string]poolLoad{}
	for _, n := range st.AllNodes() {
		load := loads[n.Pool]
		loads[n.Pool] = poolLoad{load.nodes + 1, load.taken.Plus(cluster.Room{CPU: n.Requested.CPU, Memory: n.Requested.Memory, Pods: n.PodCount})}
	}
	return loads
}

func sameNodePools(before, after *sim.World) bool {
	return !slices.ContainsFunc([]schema.GroupKind{cluster.NodePools, cluster.EC2NodeClasses}, func(kind schema.GroupKind) bool {
		return !slices.EqualFunc(before.State.Objects(kind), after.State.Objects(kind), (*api.Object).SameAs)
	})
}
