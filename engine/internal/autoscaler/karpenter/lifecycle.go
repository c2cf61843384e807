package karpenter

import (
	"cmp"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// adopt gives a claim to each node that has a NodePool's label. Its age counts from now.
func (l *Loop) adopt() {
	st, c := l.host.State(), l.config()
	for _, n := range st.AllNodes() {
		p := c.poolOf(n.NodeSpec)
		switch {
		case p == nil:
		case n.Claim == nil:
			n.Claim = new(p.newClaim(st.Now))
			if slices.ContainsFunc(n.Object.Spec.Taints, isDisruptedTaint) {
				n.Claim.DrainAt = st.Now
			}
		case p.class != nil && (n.Claim.ClassHash == 0 || n.Claim.LaunchHash == 0 && p.class.launchHash != 0):
			claim := edit(n)
			claim.ClassHash, claim.LaunchHash = cmp.Or(claim.ClassHash, p.class.hash), p.class.launchHash
		}
	}
}

func isDisruptedTaint(t corev1.Taint) bool { return t.MatchTaint(&disruptedTaint) }

// markDrift notes since when each node differs from what its pool would launch, and reports whether any does.
func (l *Loop) markDrift() (drifting bool) {
	st, c := l.host.State(), l.config()
	for _, n := range st.AllNodes() {
		p := c.poolOf(n.NodeSpec)
		if p == nil || n.Claim == nil {
			continue
		}
		why := p.whyDrifted(n, l.cache.labelsOf(n.NodeSpec))
		drifting = drifting || why != ""
		switch marked := n.Claim.DriftedSince != cluster.Never; {
		case why != "" && !marked:
			edit(n).DriftedSince = st.Now
			autoscaler.Announce(l.host, "node %s has drifted: %s", n.Name, why)
		case why == "" && marked:
			edit(n).DriftedSince = cluster.Never
		}
	}
	l.acted = l.acted || drifting
	return drifting
}

// whyDrifted follows isDrifted in pkg/controllers/nodeclaim/disruption/drift.go.
func (p *pool) whyDrifted(n *cluster.Node, labels requirements) string {
	switch {
	case n.Claim.TemplateHash != p.hash:
		return "its NodePool's template has changed"
	case p.class != nil && (n.Claim.ClassHash != p.class.hash || p.class.launchHash != 0 && n.Claim.LaunchHash != p.class.launchHash):
		return "its node class has changed"
	}
	for _, r := range p.written {
		own := labels.get(r.key)
		if own == nil && (wellKnown[r.key] || describesType(r.key)) {
			// A node that is written by hand leaves out labels that a real one has.
			t := p.typeOf(n.NodeSpec)
			if t == nil || t.requirements.get(r.key) == nil || slices.Contains(untabledKeys, r.key) {
				continue
			}
			own = t.requirements.get(r.key)
		}
		if own == nil && !r.negative() || own != nil && !own.agrees(r) {
			return "it does not meet the requirement " + r.String()
		}
	}
	return ""
}

func (l *Loop) markForDeletion(id cluster.NodeID, drainAt time.Duration) {
	edit(&l.host.State().Nodes[id]).DrainAt = drainAt
	l.provisionAt = min(l.provisionAt, drainAt)
	l.setTaint(id, true)
}

func (l *Loop) setTaint(id cluster.NodeID, tainted bool) {
	spec := l.host.State().Nodes[id].NodeSpec
	node := *spec.Object
	node.Spec.Taints = slices.DeleteFunc(slices.Clone(node.Spec.Taints), isDisruptedTaint)
	if tainted {
		node.Spec.Taints = append(node.Spec.Taints, disruptedTaint)
	}
	l.host.UpdateNode(spec.With(&node))
}

// abandonCommands frees the nodes that wait for the replacements that are due now, of which one has failed.
func (l *Loop) abandonCommands() {
	st := l.host.State()
	for id, n := range st.AllNodes() {
		if n.Claim != nil && n.Claim.DrainAt == st.Now {
			edit(n).DrainAt = cluster.Never
			l.setTaint(id, false)
		}
	}
}

// terminate marks the nodes that have expired or lost their NodePool, whatever the budgets say,
// and drains those whose time has come: pkg/controllers/nodeclaim/expiration and pkg/controllers/node/termination.
func (l *Loop) terminate(ch choice.Chooser) (changed bool) {
	st := l.host.State()
	v := &view{st: st, nextChange: cluster.Never}
	var nodes, draining []cluster.NodeID
	for id, n := range st.AllNodes() {
		if n.Claim != nil {
			nodes = append(nodes, id)
		}
	}
	st.SortNodes(nodes)
	for _, id := range nodes {
		n := &st.Nodes[id]
		orphaned := st.Object(cluster.KeyOf(cluster.NodePools, "", n.Object.Labels[nodePoolLabel])) == nil
		switch {
		case deleting(n):
			if !v.before(n.Claim.DrainAt) {
				draining = append(draining, id)
			}
		case orphaned || !v.before(n.Claim.ExpiresAt):
			why := "it has expired"
			if orphaned {
				why = "its NodePool is gone"
			}
			autoscaler.Announce(l.host, "Karpenter deletes %s: %s", n.Name, why)
			l.markForDeletion(id, st.Now)
			changed = true
		}
	}
	l.acted = l.acted || changed || len(draining) > 0
	if len(draining) > 0 {
		changed = l.drain(v, draining, ch) || changed
	}
	l.provisionAt = min(l.provisionAt, autoscaler.RoundUp(v.nextChange, batchIdle))
	return changed
}

// drain evicts what it can from some nodes, and removes those that are done: Drain in terminator/terminator.go.
func (l *Loop) drain(v *view, nodes []cluster.NodeID, ch choice.Chooser) (changed bool) {
	st := v.st
	var evictable []cluster.PodID
	for _, id := range nodes {
		n := &st.Nodes[id]
		deadline := after(n.Claim.DrainAt, n.Claim.GracePeriod)
		waiting := awaited(st, id)
		first := 0
		if len(waiting) > 0 {
			first = drainOrder(st, &st.Pods[waiting[0]])
		}
		for _, pod := range waiting {
			p := &st.Pods[pod]
			grace := time.Duration(min(ptr.Deref(p.Template.Pod.Spec.TerminationGracePeriodSeconds, 30), math.MaxInt32)) * time.Second
			switch {
			case p.Terminating:
			case deadline != cluster.Never && !v.before(deadline-grace):
				autoscaler.Announce(l.host, "Karpenter deletes %s, since the terminationGracePeriod of %s ends at %s", p.FullName(), n.Name, autoscaler.Span(deadline))
				st.DeletePod(pod, cluster.Evicted)
				changed = true
			case !v.protected(p) && drainOrder(st, p) == first:
				evictable = append(evictable, pod)
			}
		}
		if len(waiting) == 0 || !v.before(deadline) {
			autoscaler.Announce(l.host, "Karpenter removes %s", n.Name)
			n.Claim = &cluster.NodeClaim{Launched: n.Claim.Launched}
			l.host.RemoveNode(id)
			changed = true
		}
	}
	l.host.CatchUp()
	evictable = slices.DeleteFunc(evictable, func(id cluster.PodID) bool { return st.Pods[id].Template == nil })
	st.SortPods(evictable)
	for {
		id, ok := autoscaler.NextToEvict(st, ch, &evictable, math.MaxInt)
		if !ok {
			return changed
		}
		changed = l.host.Evict(id) == "" || changed
	}
}

// awaited lists the pods that must leave before a node is removed, in the order of a drain.
func awaited(st *cluster.State, node cluster.NodeID) (pods []cluster.PodID) {
	n := &st.Nodes[node]
	for id, p := range st.PodsOn(node) {
		_, annotated := p.Template.Pod.Annotations[doNotDisrupt]
		// A pod that came after the taint is tied to the node by name, and would only come again.
		goesWithNode := p.Terminating && n.Failed || p.Started > n.Claim.DrainAt || belongsToNode(st, p) && !annotated
		if drainable(st, p) && !goesWithNode {
			pods = append(pods, id)
		}
	}
	slices.SortFunc(pods, func(a, b cluster.PodID) int {
		return cmp.Or(cmp.Compare(drainOrder(st, &st.Pods[a]), drainOrder(st, &st.Pods[b])), st.ComparePods(a, b))
	})
	return pods
}

// drainOrder puts critical pods last, and DaemonSets' after the others.
func drainOrder(st *cluster.State, p *cluster.Pod) (order int) {
	if class := p.Template.Pod.Spec.PriorityClassName; class == "system-cluster-critical" || class == "system-node-critical" {
		order = 2
	}
	if belongsToNode(st, p) {
		order++
	}
	return order
}
