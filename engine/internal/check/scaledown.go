package check

import (
	"time"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/whatif"
	"github.com/schedtest/sched-test/engine/internal/words"
)

const (
	// scaleDownTime is long enough for an autoscaler to remove the nodes that a rollout's surge added.
	scaleDownTime = 30 * time.Minute
	// scaleDownWork bounds the simulation of that time to about half a second on each side.
	scaleDownWork = 5_000_000
	// mostConsolidated is the number of nodes at which one pass of Karpenter costs that much.
	mostConsolidated = 1000
)

// scaledDown gives the cluster without and with the change time to scale down, so that they can be compared.
func scaledDown(before, after *sim.World, clusterChanges bool) (was, now *sim.World, notes []string) {
	if !before.Program.AddsNodes && !after.Program.AddsNodes {
		return before, after, nil
	}
	if !clusterChanges && scaleDownAlike(before.State, after.State) {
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

// shownNodesGone counts the nodes that hold a snapshot's pods, and are gone in a later state.
func shownNodesGone(st, later *cluster.State) int {
	gone := map[cluster.NodeID]bool{}
	for _, p := range st.AllPods() {
		if p.Origin != nil && !p.Pending() && later.Nodes[p.Node].Gone {
			gone[p.Node] = true
		}
	}
	return len(gone)
}
