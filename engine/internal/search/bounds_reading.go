package search

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// readVerdict notes what the verdict on this step can tell of a workload. isNew says that its pods
// were the same in all runs as the step began.
func (s *stepProof) readVerdict(v *varying, isNew bool) {
	s.work += int64(len(v.Pods))
	v.Nodes, v.Evicts = s.nodesOf, s.loss == drain || s.loss == failure
	v.Apart = func(key string) bool { return s.keepsApart(v, key) }
	v.Stays = func(p *cluster.Pod) bool {
		return !v.deletesPods && p.Running() && !isUnsteady(*p) && !s.emptied[p.Node] && !s.takesTime()
	}
	v.Floor = func() int { return s.floor(v) }
	reading := s.insight.Reads(s.w, &v.Varying)
	if (reading == choice.ReadsEvictions || reading == choice.ReadsOrder) && !s.keepsPace(v, isNew) {
		reading = choice.ReadsPlacement
	}
	if s.overlooked == discerned {
		reading = min(reading, choice.ReadsCounts)
	}
	v.counted, v.read = reading > choice.ReadsNothing, max(v.read, reading)
	s.searched = s.searched || reading >= choice.ReadsOrder
}

// takesTime reports whether some pod may be slow to start or stop.
func (s *stepProof) takesTime() bool { return s.timed || len(s.w.Program.Scenario.Timing) > 0 }

// keepsPace reports whether as many of a workload's pods run at each moment of this step whichever way
// the ties go, given that all find a node. Races can change that, but not how many are evicted.
func (s *stepProof) keepsPace(v *varying, isNew bool) bool {
	if s.takesTime() || slices.ContainsFunc(v.Pods, isUnsteady) {
		return false
	}
	// A lost node has to hold the same pods in every run, and their budget no others.
	return s.loss == noLoss || s.loss != failure && isNew && s.added == 0 && !v.sharesBudget && !slices.ContainsFunc(v.Pods, func(p cluster.Pod) bool {
		b := s.batchWith(p.Template, p.Owner)
		return b != nil && b.created > 0
	})
}

// keepsApart is choice.Varying.Apart: each pod repels all the others, and no two of the base's share a domain.
func (s *stepProof) keepsApart(v *varying, key string) bool {
	if key == corev1.LabelHostname {
		// A node with no such label is in no domain for the scheduler.
		s.work += int64(len(s.st.Nodes))
		if slices.ContainsFunc(s.st.Nodes, func(n cluster.Node) bool { return n.Object.Labels[key] == "" }) {
			return false
		}
	}
	taken := map[string]bool{}
	for i := range v.Pods {
		p := &v.Pods[i]
		if !p.Pending() {
			domain, labelled := s.st.Nodes[p.Node].Object.Labels[key]
			if taken[domain] && labelled {
				return false
			}
			taken[domain] = taken[domain] || labelled
			continue
		}
		s.work += int64(len(v.Pods))
		if !slices.ContainsFunc(s.room.needsOf(p.Template).repels, func(r repulsion) bool {
			return r.key == key && r.isExact && !slices.ContainsFunc(v.Pods, func(other cluster.Pod) bool { return !r.selects(p.Template, other.Template) })
		}) {
			return false
		}
	}
	return true
}

// nodesOf is choice.Varying.Nodes.
func (s *stepProof) nodesOf(p *cluster.Pod) iter.Seq[cluster.NodeID] {
	base, r := s.room.base.State, reachOf(p.Template)
	staysOff := !s.reopened && !p.Template.Mirror() && !s.st.Workloads[p.Owner].OwnerTraits().PerNode && !r.tolerates(cordon)
	runs := func(id cluster.NodeID) bool {
		n := &s.st.Nodes[id]
		return !n.Gone && !n.Failed && (!s.emptied[id] || !staysOff)
	}
	return func(yield func(cluster.NodeID) bool) {
		if home := p.Home(); home != cluster.NoNode {
			_ = runs(home) && yield(home)
			return
		}
		s.work += int64(len(s.st.Nodes))
		for id, n := range s.st.AllNodes() {
			// A node may have got its taints after the pod.
			if runs(id) && r.selects(n.NodeSpec) && (int(id) >= len(base.Nodes) || r.has(base.Nodes[id].NodeSpec)) && !yield(id) {
				return
			}
		}
	}
}
