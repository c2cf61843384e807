package search

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// checkPinned is for a DaemonSet's pods. Each has to fit its node though all the other new pods land there.
func (f *fitProof) checkPinned(b *batch, n *needs) {
	f.meets(unknownNeeds, len(n.spreads)+len(n.claims) > 0)
	base, owner := f.room.base.State, b.pod.Owner
	// With no surge, a pod is made only once the one before it is gone.
	succeeds := !surges(&f.st.Workloads[owner])
	var rivals []*batch
	f.rivals(n, func(other *batch, wider []string) {
		if f.meets(domainsClosed, len(wider) > 0); !other.isPinned() {
			rivals = append(rivals, other)
		}
	})
	var trial *cluster.State
	for _, id := range b.pins {
		f.meets(unsafeNode, f.st.Nodes[id].Failed || n.suffersOn(f.st.Nodes[id].NodeSpec))
		if int(id) >= len(base.Nodes) {
			continue
		}
		if trial == nil {
			trial = f.room.withoutPodsOf(owner, succeeds)
		}
		pod := addTrialPod(trial, n.Template, f.st.Workloads[owner].WorkloadSpec, id)
		fits := !f.room.twins[id] && f.room.fits(trial, pod, id) && (!f.closed[id] || n.toleratesAll(f.st.Nodes[id].NodeSpec))
		trial.RemovePod(pod, cluster.Deleted)
		reaches := func(other *batch) bool { return f.room.needsOf(other.pod.Template).has(base.Nodes[id].NodeSpec) }
		f.meets(noRoomOnNode, !fits || slices.ContainsFunc(rivals, reaches) || !f.fitsBeside(b, n, trial, id, succeeds))
	}
	if slices.ContainsFunc(b.pins, func(id cluster.NodeID) bool { return int(id) >= len(base.Nodes) }) {
		f.meets(noRoomOnNode, !f.comesFirst(b, n))
	}
}

func (n *needs) toleratesAll(node *cluster.NodeSpec) bool {
	return node.ToleratedBy(n.tolerations, corev1.TaintEffectNoSchedule)
}

func surges(w *cluster.Workload) bool {
	set, ok := w.Typed.(*appsv1.DaemonSet)
	if !ok {
		return true
	}
	bounds := set.Spec.UpdateStrategy.RollingUpdate
	return bounds != nil && cluster.Share(bounds.MaxSurge, 100, true) > 0
}

// withoutPodsOf is the trial state, less a workload's pods if asked.
func (r *room) withoutPodsOf(owner cluster.WorkloadID, asked bool) *cluster.State {
	if !asked || int(owner) >= len(r.base.State.Workloads) {
		return r.trial
	}
	*r.work += size(r.base)
	st := r.trial.Clone()
	for pod := range st.PodsOf(owner) {
		st.RemovePod(pod, cluster.Deleted)
	}
	return st
}

// fitsBeside reports whether a node has room for a pinned pod, the others pinned there, and all that are not pinned.
func (f *fitProof) fitsBeside(b *batch, n *needs, trial *cluster.State, id cluster.NodeID, succeeds bool) bool {
	beside := slices.Clone(f.pinned[id])
	own := slices.Index(beside, n.Template)
	beside = slices.DeleteFunc(slices.Delete(beside, own, own+1), func(t *cluster.Template) bool { return succeeds && f.batchWith(t, b.top) != nil })
	for _, name := range n.resources() {
		spare := free(trial, id, name) - n.request(name) - f.total[name]
		for _, t := range beside {
			spare -= f.room.needsOf(t).request(name)
		}
		if f.work++; spare < 0 {
			return false
		}
	}
	return !slices.ContainsFunc(beside, func(t *cluster.Template) bool {
		onNode, _ := n.conflicts(f.room.needsOf(t))
		return onNode
	})
}

// comesFirst reports whether a DaemonSet's pods on new nodes fare as they did in this run. They do
// if `replace` adds each node while no other pod is on its way, and no pod that varies repels them from afar.
func (f *fitProof) comesFirst(b *batch, n *needs) bool {
	if !f.w.Footprint().ReplacesNodes || slices.ContainsFunc(b.pins, func(id cluster.NodeID) bool { return int(id) < len(f.before.State.Nodes) }) {
		return false
	}
	for i := range f.workloads {
		v := &f.workloads[i]
		if f.work += int64(len(v.Pods)); f.added > 1 && f.mayLag(v) {
			return false
		}
		for _, p := range v.Pods {
			if _, wider := n.conflicts(f.room.needsOf(p.Template)); len(wider) > 0 {
				return false
			}
		}
	}
	return true
}

// mayLag reports whether a StatefulSet could make a pod only after the drain that evicted it, because
// an earlier one was still starting. A budget that allows one eviction at a time prevents that.
func (f *fitProof) mayLag(v *varying) bool {
	was := f.before.State
	if !f.st.Workloads[v.Top].Traits().Ordinals {
		return false
	}
	due, oneAtATime := 0, true
	for _, p := range v.Pods {
		if b := f.batchWith(p.Template, v.Top); b != nil && p.Pending() && b.due {
			over := was.BudgetsOver(p.Template)
			due, oneAtATime = due+1, oneAtATime && len(over) == 1 && was.BudgetStatus(over[0]).Allowed == 1 && over[0].Selector.Matches(labels.Set(was.Workloads[v.Top].PodTemplate.Labels))
		}
	}
	return due > 1 && !oneAtATime
}
