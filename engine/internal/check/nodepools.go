package check

import (
	"fmt"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/restore"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/runner"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/whatif"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// awaitsNodes reports whether a cluster may have pods that only an autoscaler gives a node. A
// snapshot's pods have theirs already, and a DaemonSet's get none.
func awaitsNodes(start []scenario.Item) bool {
	if !slices.ContainsFunc(start, sim.AddsNodes) {
		return false
	}
	objects, snapshots := scenario.Objects(start), map[string]bool{}
	for _, o := range objects {
		if restore.Shown(o) {
			snapshots[o.Pos.File] = true
		}
	}
	return slices.ContainsFunc(objects, func(o *api.Object) bool {
		return o.Namespace != "" && o.Kind != string(cluster.DaemonSet) && !snapshots[o.Pos.File]
	})
}

// irreplaceableNodes warns of each edit of a NodePool or its class that pods survive only on the nodes
// that they have. Karpenter leaves those nodes alone until they expire, so the rollout shows nothing.
// It goes by the canonical run, which is the first to call it.
func (g *gate) irreplaceableNodes(w *sim.World) []runner.Warning {
	if g.irreplaceable != nil {
		return *g.irreplaceable
	}
	var warnings []runner.Warning
	for _, o := range slices.Concat(w.State.Objects(cluster.NodePools), w.State.Objects(cluster.EC2NodeClasses)) {
		if was := g.previous().State.Object(o.Key); was != nil && !was.SameAs(o) {
			warnings = append(warnings, g.strandedBy(w, o)...)
		}
	}
	g.irreplaceable = &warnings
	return warnings
}

func (g *gate) strandedBy(w *sim.World, o *api.Object) []runner.Warning {
	renew := func(w *sim.World) *sim.World { return whatif.Renewed(w, w.Karpenter().NodesOf(o.Key)) }
	var before *sim.World
	var names, why []string
	after := renew(w)
	for id, workload := range topLevel(w.State) {
		pending := measure(after, id).pending
		if pending <= measure(w, id).pending {
			continue
		}
		if before == nil {
			before = renew(g.previous())
		}
		if was := before.State.WorkloadAt(workload.Key); was != cluster.NoWorkload && pending <= measure(before, was).pending {
			continue
		}
		if names = append(names, expect.Object(w.State, id)); why == nil {
			why = after.WhyNoNode(id)
		}
	}
	if names == nil {
		return nil
	}
	warnings := warn(o, ruleIrreplaceable, fmt.Sprintf("once its nodes expire or are lost, pods of %s would stay Pending", words.Some(names, mostNames)),
		"let the pool launch nodes for those pods, or move them to another pool first")
	for i := range warnings {
		warnings[i].Why = why
	}
	return warnings
}
