package search

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/daemonset"
	"github.com/schedtest/sched-test/engine/internal/dra"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// reducer is the partial-order reduction. Of the moves in a state it picks a persistent set
// (Godefroid, 1996): moves that commute with all that can happen before one of them is made. Trying
// only those reaches the same settled states, and shows the watcher the same extremes.
type reducer struct {
	work *int64
	// spoil lets tests make the reduction unsound, to show that they would notice.
	spoil func(*outlook)

	// The rest is about the current state.
	w  *sim.World
	st *cluster.State
	outlook
}

// persistentSet gives the indexes of some moves, in order.
func (r *reducer) persistentSet(w *sim.World, moves []sim.Move) []int {
	r.w, r.st = w, w.State
	*r.work += size(w) / 4
	if r.read(w, moves); r.spoil != nil {
		r.spoil(&r.outlook)
	}
	// The cheap tests come first. A start is judged last, once every sync that is left has an effect.
	for _, commutes := range []func(sim.Move) bool{r.isIdleSync, r.isIndependentSync, r.isFutileAttempt, r.isUnobservedStart} {
		if i := slices.IndexFunc(moves, commutes); i >= 0 {
			return []int{i}
		}
	}
	if ranks := r.onOneNode(moves); ranks != nil {
		return ranks
	}
	var ranks []int
	for i, m := range moves {
		if !r.isUnobservedStop(m) {
			ranks = append(ranks, i)
		}
	}
	if ranks == nil {
		return []int{0}
	}
	return ranks
}

// isIdleSync knows the commonest syncs that do nothing, without the cost of a preview. A sync that
// does nothing commutes with every move, since any move that gives it work queues it again.
func (r *reducer) isIdleSync(m sim.Move) bool {
	if m.Kind != sim.Sync {
		return false
	}
	w := &r.st.Workloads[m.Workload]
	if w.ControllerKind == cluster.ReplicaSet {
		return w.Parent != cluster.NoWorkload && w.Active == w.Replicas
	}
	return isDeployment(w) && !r.rolling[m.Workload] && len(w.Children) == 1 && r.st.Workloads[w.Children[0]].Replicas == w.Replicas
}

// isDeployment leaves out the kinds that only act as one, whose strategies may differ.
func isDeployment(w *cluster.Workload) bool { return w.Kind == string(cluster.Deployment) }

// isIndependentSync reports a sync that does nothing, or only asks for more pods. Making a pod
// early loses no run, since placing it can still be put off.
func (r *reducer) isIndependentSync(m sim.Move) bool {
	if m.Kind != sim.Sync {
		return false
	}
	*r.work += 40 + bulk(r.w)
	after := r.w.Preview(m)
	defer after.Discard()
	was, is := &r.st.Workloads[m.Workload], &after.Workloads[m.Workload]
	if is.Status.Rejected || slices.ContainsFunc(after.Journal, func(c cluster.Change) bool { return c.Kind == cluster.PodBound }) {
		r.bindsDirectly = true
	}
	if is.Status.CurrentReplicas != was.Status.CurrentReplicas || is.Status.Step != was.Status.Step {
		return false
	}
	grows := len(is.Children) > len(was.Children)
	for _, child := range was.Children {
		if after.Workloads[child].Status.Stable != r.st.Workloads[child].Status.Stable {
			return false
		}
		if gain := after.Workloads[child].Replicas - r.st.Workloads[child].Replicas; gain < 0 {
			return false
		} else if gain > 0 {
			grows = true
		}
	}
	switch {
	case is.Status.Rolling != was.Status.Rolling || is.Status.Done != was.Status.Done && !was.Traits().Bare || r.bindsDirectly:
		return false
	case len(after.Journal) == 0:
		// Only a Deployment writes its ReplicaSets' sizes, and it raises them whatever their pods do.
		return !grows || isDeployment(was)
	case slices.ContainsFunc(after.Journal, func(c cluster.Change) bool { return c.Kind != cluster.PodCreated }) || r.hasQuota(was):
		return false
	case was.ControllerKind == cluster.ReplicaSet:
		return was.Revision == r.st.Workloads[r.st.Top(m.Workload)].Revision
	default:
		// Whether the others create a pod can depend on what becomes of those that they have.
		return !r.rolling[m.Workload] && !r.draining && !r.preempts
	}
}

func (r *reducer) hasQuota(w *cluster.Workload) bool {
	return r.quotas && len(r.st.ObjectsIn(cluster.Quotas, w.Namespace)) > 0
}

// isFutileAttempt reports a scheduling cycle that would only put its pod back in the queue.
func (r *reducer) isFutileAttempt(m sim.Move) bool {
	if m.Kind != sim.Schedule {
		return false
	}
	before := r.w.Scheduler.Work()
	o := r.w.Scheduler.Schedule(r.st, m.Pod, choice.First{})
	*r.work += r.w.Scheduler.Work() - before
	return o.Node == cluster.NoNode && o.Deallocate == nil && o.Nominated == cluster.NoNode && (!o.ClearNomination || r.st.Pods[m.Pod].Nominated == cluster.NoNode)
}

// isUnobservedStart reports a start that can only allow moves which can themselves be put off.
func (r *reducer) isUnobservedStart(m sim.Move) bool {
	if m.Kind != sim.Start {
		return false
	}
	p := &r.st.Pods[m.Pod]
	top := r.st.Top(p.Owner)
	switch {
	case r.rolling[top] || r.syncing[top] || r.instantJobs && r.st.Workloads[p.Owner].Traits().Completes:
		return false
	case r.deletes && r.w.Watcher != nil && r.w.Watcher.CountsRunning(r.st, p):
		return false
	default:
		// A pod that is not ready can be evicted without its budget's leave, and changes who is preempted.
		return !r.preempts && !r.upgrading && !p.Listed || len(r.st.BudgetsOver(p.Template)) == 0
	}
}

// isUnobservedStop reports a stop that no other move of this state depends on, and that allows no new one.
func (r *reducer) isUnobservedStop(m sim.Move) bool {
	if m.Kind != sim.Stop || r.refused || r.bindsDirectly {
		return false
	}
	p := &r.st.Pods[m.Pod]
	owner := &r.st.Workloads[p.Owner]
	switch {
	case waitsForStops(r.st, p.Owner) || r.hasQuota(owner) || p.Listed && r.upgrading || hasClaims(p):
		return false
	case r.pending == 0:
		return true
	default:
		return r.st.Nodes[p.Node].Object.Spec.Unschedulable && !r.seesCordoned && !hasPodAffinity(p)
	}
}

// onOneNode applies where DaemonSets' pods are all that is left to place. Those of one node
// commute with those of the others.
func (r *reducer) onOneNode(moves []sim.Move) (ranks []int) {
	if r.pinned < r.pending || r.deletes || r.refused || r.customScheduling {
		return nil
	}
	for i, m := range moves {
		if m.Kind != sim.Schedule {
			return nil
		}
		p := &r.st.Pods[m.Pod]
		if daemonset.Contends(r.st, &r.st.Workloads[p.Owner], p.Template, p.Pinned) {
			return nil
		}
		if p.Pinned == r.st.Pods[moves[0].Pod].Pinned {
			ranks = append(ranks, i)
		}
	}
	return ranks
}

func hasClaims(p *cluster.Pod) bool {
	spec := &p.Template.Pod.Spec
	return len(spec.ResourceClaims) > 0 || p.Devices != nil || dra.HasShownClaims(p) ||
		slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil || v.Ephemeral != nil })
}

func hasPodAffinity(p *cluster.Pod) bool {
	a := p.Template.Pod.Spec.Affinity
	return a != nil && (a.PodAffinity != nil || a.PodAntiAffinity != nil)
}
