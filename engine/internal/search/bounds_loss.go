package search

import (
	"bytes"
	"maps"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/eviction"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// loss is a way in which a step takes the pods off some nodes.
type loss uint8

const (
	noLoss loss = iota
	removal
	drain
	failure
)

// readNodes takes in what the step has done to nodes. Pods find room on those of the base that it
// never touches, so any change that only turns pods away is harmless.
func (s *stepProof) readNodes() {
	slices.Sort(s.changedNodes)
	was, f := s.before.State.Nodes, s.w.Footprint()
	var lost, added []cluster.NodeID
	for _, id := range slices.Compact(s.changedNodes) {
		n := &s.st.Nodes[id]
		if int(id) >= len(was) {
			added = append(added, id)
			continue
		}
		s.closed[id] = true
		s.meets(nodesEdited, was[id].Gone || !onlyTurnsAway(was[id].NodeSpec, n.NodeSpec))
		s.reopened = s.reopened || was[id].Object.Spec.Unschedulable && !n.Object.Spec.Unschedulable
		switch {
		case f.Drains:
			s.loss, lost = drain, append(lost, id)
		case n.Gone:
			s.loss, lost = removal, append(lost, id)
		case n.Failed && !was[id].Failed:
			s.loss, lost = failure, append(lost, id)
		}
		// What a node that had failed before still holds depends on timers.
		s.meets(stillEvicting, was[id].Failed && (s.loss != failure || f.Duration == 0))
	}
	s.readAdded(added, len(lost))
	if len(lost) > 0 {
		s.lose(lost)
	}
}

func onlyTurnsAway(was, is *cluster.NodeSpec) bool {
	has := func(n *cluster.NodeSpec, t corev1.Taint) bool {
		return slices.ContainsFunc(n.Object.Spec.Taints, func(other corev1.Taint) bool { return t.MatchTaint(&other) && t.Value == other.Value })
	}
	lifted := func(t corev1.Taint) bool { return t.Key != corev1.TaintNodeUnschedulable && !has(is, t) }
	evicts := func(t corev1.Taint) bool {
		return t.Effect == corev1.TaintEffectNoExecute && !has(was, t) && (!is.Failed || t.Key != corev1.TaintNodeUnreachable)
	}
	return maps.Equal(was.Object.Labels, is.Object.Labels) && was.MaxPods == is.MaxPods && reflect.DeepEqual(was.Allocatable, is.Allocatable) &&
		!slices.ContainsFunc(was.Object.Spec.Taints, lifted) && !slices.ContainsFunc(is.Object.Spec.Taints, evicts)
}

func (s *stepProof) readAdded(added []cluster.NodeID, lost int) {
	replaces := s.w.Footprint().ReplacesNodes
	s.added = len(added)
	s.meets(poolResizes, s.w.Program.AddsNodes && len(added) > 0 && (!replaces || len(added) != lost || s.timed))
	// In a pool, which successor gets which name depends on the order.
	var reading []byte
	for _, id := range added {
		if n := &s.st.Nodes[id]; replaces && n.Pool != "" {
			own := s.keyer.symmetry.nodes.appendReading(nil, n.Name)
			s.meets(namesRead, reading != nil && !bytes.Equal(own, reading))
			reading = own
		}
	}
}

// lose adds what any run may have on some nodes to what the scheduler has to place.
func (s *stepProof) lose(nodes []cluster.NodeID) {
	base, was, f, sc := s.room.base.State, s.before.State, s.w.Footprint(), s.w.Program.Scenario
	s.anyLoss = true
	s.meets(budgetBlocks, s.w.DrainStuck)
	s.meets(notAlone, len(f.Items)+len(f.Patches) > 0 || s.loss == failure && !s.onlyWaitsFollow())
	if s.loss != removal || !s.w.Over() {
		// Runs differ in when their pods are made again.
		s.meets(notAlone, s.hasMetrics() || !sc.Clock.IsZero() || s.before.NextTimer() != cluster.Never)
	}
	for i := range s.batches {
		s.loseNew(&s.batches[i])
	}
	for _, id := range nodes {
		if int(id) < len(base.Nodes) && !s.emptied[id] {
			for _, p := range base.PodsOn(id) {
				s.loseShown(p)
			}
		}
		s.emptied[id] = true
	}
	for _, v := range s.workloads {
		s.meets(unfinished, int(v.Top) < len(was.Workloads) && was.Workloads[v.Top].Status.Rolling)
		for _, p := range v.Pods {
			if stay := unreachableFor(p.Template); stay != cluster.Never {
				s.longestStay = max(s.longestStay, stay)
			}
		}
	}
}

// loseNew takes it that a new pod was on a lost node. It asks for no more room when it is made again.
func (s *stepProof) loseNew(b *batch) {
	if int(b.pod.Owner) >= len(s.before.State.Workloads) {
		return
	}
	owner := &s.before.State.Workloads[b.pod.Owner]
	if owner.Active == 0 || b.isPinned() || owner.Traits().Ordinals && b.pod.Revision != owner.Revision {
		return
	}
	v, t := s.vary(s.room.base.State, b.top), s.replacement(&b.pod)
	s.meets(notRemade, t != nil && t != b.pod.Template)
	v.uncertain = v.uncertain || t == nil || owner.OwnerTraits().Completes
	b.due, b.remade = true, true
	s.readBudgets(v, &b.pod, t)
}

// loseShown takes in a pod that the base has on a lost node.
func (s *stepProof) loseShown(p *cluster.Pod) {
	base, was := s.room.base.State, s.before.State
	owner, top := &was.Workloads[p.Owner], was.Top(p.Owner)
	if owner.Active == 0 || p.Terminating {
		return
	}
	v := s.vary(base, top)
	if !eviction.Drainable(was, p) {
		return
	}
	t := s.replacement(p)
	// A Job counts each pod that it loses, and a replacement could be lost again.
	v.uncertain = v.uncertain || owner.OwnerTraits().Completes || v.thinned && t != p.Template.Unbound
	if s.readBudgets(v, p, t); t != nil {
		next := was.NewPod(p.Name, t, p.Owner)
		next.Ordinal, next.Revision = p.Ordinal, owner.Revision
		b := s.add(base, next, top)
		b.remade = b.remade || s.added > 1
	}
}

// replacement is the template of the pod that is made if one is lost, or nil if there will be none.
func (s *stepProof) replacement(p *cluster.Pod) *cluster.Template {
	owner := &s.before.State.Workloads[p.Owner]
	// A pod is never gone from a failed node, so its name is not free again.
	if s.loss == failure && (unreachableFor(p.Template) == cluster.Never || owner.OwnerTraits().Ordinals) {
		return nil
	}
	t, err := s.before.Controllers.Replacement(p)
	s.meets(notRemade, err != nil)
	return t
}

// unreachableFor is the longest that a pod stays on a node with the unreachable taint.
func unreachableFor(t *cluster.Template) (stay time.Duration) {
	taint := &corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute}
	for _, toleration := range t.Pod.Spec.Tolerations {
		if !toleration.ToleratesTaint(klog.Logger{}, taint, false) {
			continue
		}
		if toleration.TolerationSeconds == nil {
			return cluster.Never
		}
		return loop.After(0, *toleration.TolerationSeconds)
	}
	return 0
}

// evictionsAreOver reports whether they are, in whichever order the failed nodes were tainted.
func (s *stepProof) evictionsAreOver() bool {
	for id := range s.emptied {
		if n := &s.st.Nodes[id]; n.Failed && !n.Gone && n.ToleratedBy(nil, corev1.TaintEffectNoExecute) {
			return false
		}
	}
	return s.st.Now-s.lastTaint >= s.longestStay
}

// readBudgets requires that a drain can evict a pod: its budget allows that, and does so again as
// soon as the replacement runs.
func (s *stepProof) readBudgets(v *varying, p *cluster.Pod, replacement *cluster.Template) {
	if s.loss != drain {
		return
	}
	was := s.before.State
	for _, o := range was.ObjectsIn(cluster.DisruptionBudgets, p.Template.Namespace) {
		s.meets(namesRead, cluster.ReadsBoundLabels(was.Budget(o).Selector))
	}
	over := was.BudgetsOver(p.Template)
	s.meets(budgetBlocks, len(over) > 1 || len(over) > 0 && replacement == nil || replacement != nil && !slices.Equal(over, was.BudgetsOver(replacement)))
	if len(over) == 0 {
		return
	}
	v.guarded = true
	s.meets(budgetBlocks, was.BudgetStatus(over[0]).Allowed == 0)
	for t := range was.Matching(over[0].Namespace, over[0].Selector) {
		for _, other := range was.PodsWith(t) {
			s.work++
			v.sharesBudget = v.sharesBudget || was.Top(other.Owner) != v.Top
			s.meets(budgetBlocks, !other.Running() || !eviction.Drainable(was, other))
		}
	}
}

// readReplacements takes in a step that loses nodes, or a wait after one. It requires that the run has
// done nothing but what lose has foreseen.
func (s *stepProof) readReplacements() {
	for _, c := range s.created {
		if c.pod.Pinned != cluster.NoNode && int(c.pod.Pinned) >= len(s.before.State.Nodes) {
			s.create(c)
			continue
		}
		b := s.batchWith(c.pod.Template, c.pod.Owner)
		s.meets(notRemade, b == nil || !b.due || b.isPinned())
	}
	for _, c := range s.deleted {
		s.meets(podsDisplaced, c.Cause == cluster.Preempted)
		s.meets(notAlone, !s.emptied[c.Node])
	}
	was := s.before.State.Workloads
	s.meets(notAlone, len(was)+s.staticPods != len(s.st.Workloads))
	s.work += int64(len(was)) / 8
	for i := range was {
		s.meets(notAlone, was[i].Replicas != s.st.Workloads[i].Replicas && was[i].Traits().Scalable)
	}
}
