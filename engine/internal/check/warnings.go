package check

import (
	"fmt"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/check/delivery"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/runner"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// These warnings are about the change itself, so no rule, which sees one state, could give them.
const (
	ruleDuplicate       = "duplicate-object"
	ruleDaemonSetGone   = "daemonset-on-no-node"
	ruleReplicasRemoved = "replicas-removed"
	ruleUnreadBase      = "unread-base"
	ruleUnknownHook     = "unknown-hook"
	ruleIrreplaceable   = "irreplaceable-nodes"
	ruleWaveWaits       = "wave-waits-for-claim"
)

// warnings lists the check's own warnings about a settled step.
func (g *gate) warnings(w *sim.World) (all []runner.Warning) {
	if g.phase(w) == settingUp {
		return nil
	}
	all = runner.UncheckedPods(w, func(id cluster.WorkloadID) bool { return g.owns(w.State, id) && !g.leavesAlone(w, id) })
	if g.phase(w) != rolledOut {
		return append(all, g.waitingClaims(w)...)
	}
	all = slices.Concat(all, g.inputWarnings, g.irreplaceableNodes(w))
	all = append(all, runner.VersionWarnings(w, func(key api.Key) bool {
		return g.edited[key] != nil || g.underTest[key] != nil && g.change.changesCluster()
	})...)
	unfit := g.tryTemplates(w)
	for id, workload := range topLevel(w.State) {
		if template := unfit[workload.Key]; template != nil && template.unchecked != "" && !g.leavesAlone(w, id) {
			all = append(all, runner.UncheckedWarning(api.Unchecked{Key: workload.Key, Pos: workload.Pos, Reason: template.unchecked}))
		}
		if workload.Traits().PerNode && workload.Replicas == 0 {
			all = append(all, g.daemonSetGone(workload)...)
		}
		if o := g.edited[workload.Key]; o != nil && workload.Traits().Scalable {
			all = append(all, g.replicasRemoved(o, workload)...)
		}
	}
	return all
}

// leavesAlone reports whether the change leaves a workload as it was.
func (g *gate) leavesAlone(w *sim.World, id cluster.WorkloadID) bool {
	key := w.State.Workloads[id].Key
	return g.underTest[key] != nil && g.edited[key] == nil && !g.change.changesCluster()
}

// warn gives a warning, unless the object's annotation asks not to.
func warn(o *api.Object, rule, message, fix string) []runner.Warning {
	if api.Ignores(o.Typed.GetAnnotations(), rule) {
		return nil
	}
	return []runner.Warning{runner.WarningAbout(o.Key, o.Pos, rule, message, fix)}
}

func (g *gate) daemonSetGone(now *cluster.Workload) []runner.Warning {
	before := g.previous().State
	id := before.WorkloadAt(now.Key)
	if id == cluster.NoWorkload || before.Workloads[id].Replicas == 0 {
		return nil
	}
	return warn(now.Object, ruleDaemonSetGone, "it ran on "+words.Count(int(before.Workloads[id].Replicas), "node")+", and would run on none",
		"check its nodeSelector, affinity and tolerations against the nodes' labels and taints")
}

func (g *gate) replicasRemoved(written *api.Object, now *cluster.Workload) []runner.Warning {
	before := g.beforeChange.State
	id := before.WorkloadAt(now.Key)
	if id == cluster.NoWorkload || before.Workloads[id].Replicas <= 1 || !g.beforeChange.Program.Revisions.ResetsReplicas(before.Workloads[id].Object, now.Object) {
		return nil
	}
	message := fmt.Sprintf("spec.replicas is removed, so the apply takes it from %d pods to 1, until something scales it up", before.Workloads[id].Replicas)
	return warn(written, ruleReplicasRemoved, message,
		"keep the field, or first take it out of what was last applied, with `kubectl apply edit-last-applied`")
}

// duplicates warns of each object that a later source defines otherwise, unless the base has the
// same two. Hooks are left out: charts write one name for several events.
func (c *change) duplicates() (warnings []runner.Warning) {
	objects := slices.DeleteFunc(objectsOf(c.after.manifests), delivery.IsHook)
	last := byKey(objects)
	for _, o := range objects {
		winner := last[o.Key]
		if o == winner || o.SameAs(winner) || c.hadBefore(o) && c.hadBefore(winner) {
			continue
		}
		for _, warning := range warn(o, ruleDuplicate, fmt.Sprintf("%s defines it otherwise, and only that definition was checked", winner.Pos),
			"remove or rename one of the two; check charts that are separate releases one at a time, each with its --release") {
			warning.Unchecked = !o.Untyped()
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

func (c *change) hadBefore(o *api.Object) bool {
	return c.before != nil && slices.ContainsFunc(objectsOf(c.before.manifests), func(was *api.Object) bool { return was.Key == o.Key && was.SameAs(o) })
}
