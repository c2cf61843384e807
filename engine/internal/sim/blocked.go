package sim

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/controller/eviction"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// mostReasons bounds the pods that a Blockage tells about.
const mostReasons = 5

// Blockage is a drain or a rollout that cannot finish, or a cluster that never settles.
type Blockage struct {
	Message string
	Why     []string
	// Fix is what the strategy has to do with it. advice.ForBlockage adds the rest, which costs more.
	Fix string
	Pos diag.Pos
	// Workload is NoWorkload for a drain.
	Workload cluster.WorkloadID
}

// inheritedRollout was stuck already when the step began.
type inheritedRollout struct {
	id   cluster.WorkloadID    `state:"keyed"`
	spec *cluster.WorkloadSpec `state:"keyed"`
}

// inheritRollouts leaves out those that wait for time, so that the step in which they get stuck answers for them.
func (w *World) inheritRollouts() {
	w.inherited = nil
	for id, workload := range w.State.AllWorkloads() {
		if workload.Status.Rolling && !w.Controllers.Rollout(id).Waiting {
			w.inherited = append(w.inherited, inheritedRollout{id, workload.WorkloadSpec})
		}
	}
}

// ownRollout reports whether this step began or changed a workload's unfinished rollout.
func (w *World) ownRollout(id cluster.WorkloadID) bool {
	now := w.State.Workloads[id].WorkloadSpec
	return !slices.ContainsFunc(w.inherited, func(r inheritedRollout) bool {
		return r.id == id && (r.spec == now || r.spec.Revision == now.Revision && sameStrategy(r.spec, now))
	})
}

func sameStrategy(a, b *cluster.WorkloadSpec) bool {
	same := equality.Semantic.DeepEqual
	switch x := a.Typed.(type) {
	case *appsv1.Deployment:
		y := b.Typed.(*appsv1.Deployment)
		if a.Argo != nil && b.Argo != nil && !same(a.Argo.Spec.Strategy, b.Argo.Spec.Strategy) {
			return false
		}
		return x.Spec.Paused == y.Spec.Paused && same(x.Spec.Strategy, y.Spec.Strategy)
	case *appsv1.StatefulSet:
		return same(x.Spec.UpdateStrategy, b.Typed.(*appsv1.StatefulSet).Spec.UpdateStrategy)
	default:
		return same(a.Typed.(*appsv1.DaemonSet).Spec.UpdateStrategy, b.Typed.(*appsv1.DaemonSet).Spec.UpdateStrategy)
	}
}

// Blocked lists what fails the step unless it expects `blocked`: its drain if that cannot finish,
// and the stuck rollouts that it began or changed.
func (w *World) Blocked() []Blockage {
	return w.blockages(func(id cluster.WorkloadID, r controller.Rollout) bool { return r.Held == "" && w.ownRollout(id) })
}

// Held lists the rollouts that this step began or changed, and that users hold on purpose.
func (w *World) Held() []Blockage {
	return w.blockages(func(id cluster.WorkloadID, r controller.Rollout) bool { return r.Held != "" && w.ownRollout(id) })
}

// Unfinished is what the `blocked` expectation is about. Beyond Blocked it has the rollouts that
// users hold on purpose and, if the step neither drains nor rolls anything, those stuck before it.
func (w *World) Unfinished() []Blockage {
	own := w.blockages(func(id cluster.WorkloadID, _ controller.Rollout) bool { return w.ownRollout(id) })
	if len(own) > 0 || w.Step <= 0 || w.Footprint().MayBlock {
		return own
	}
	return w.blockages(func(cluster.WorkloadID, controller.Rollout) bool { return true })
}

func (w *World) blockages(counts func(cluster.WorkloadID, controller.Rollout) bool) (all []Blockage) {
	if w.DrainStuck {
		all = append(all, w.stuckDrain())
	}
	for id, workload := range w.State.AllWorkloads() {
		if workload.Status.Rolling {
			if r := w.Controllers.Rollout(id); !r.Waiting && counts(id, r) {
				all = append(all, w.StuckRollout(id, r))
			}
		}
	}
	return all
}

// StuckRollout tells why a rollout goes no further.
func (w *World) StuckRollout(id cluster.WorkloadID, r controller.Rollout) Blockage {
	workload := &w.State.Workloads[id]
	b := Blockage{Pos: workload.Pos, Workload: id}
	progress := fmt.Sprintf("%d of %d pods are updated and available", r.Updated, r.Wanted)
	if r.Held != "" {
		b.Message, b.Why = fmt.Sprintf("the rollout of %s is held: %s", workload.Ref(), progress), []string{r.Held}
		return b
	}
	b.Message = fmt.Sprintf("the rollout of %s is stuck: %s", workload.Ref(), progress)
	b.Why = append(w.WhyMissing(id), r.Bounds)
	if r.Fix != "" && w.oldPodsInTheWay(id) {
		b.Fix = r.Fix
	}
	if r.OnlySurges && w.oldPodsInTheWay(id) {
		b.Fix = "let an old pod go first, with strategy.rollingUpdate.maxUnavailable: 1"
		if workload.Traits().PerNode {
			b.Fix = "let the old pod go first, with maxSurge: 0 and maxUnavailable: 1 under updateStrategy.rollingUpdate"
		}
	}
	return b
}

// oldPodsInTheWay reports whether a rollout's new pod would run if the old ones were gone.
func (w *World) oldPodsInTheWay(id cluster.WorkloadID) bool {
	st, waiting := w.State.Clone(), cluster.NoPod
	for pod, p := range st.PodsUnder(id) {
		if p.Revision != st.Workloads[id].Revision {
			st.RemovePod(pod, cluster.Deleted)
		} else if p.Pending() {
			waiting = pod
		}
	}
	if waiting == cluster.NoPod {
		return strings.Contains(st.Refusal(id), "exceeded quota")
	}
	return w.Scheduler.Schedule(st, waiting, choice.First{}).Node != cluster.NoNode
}

// WhyMissing tells why some pods of a workload do not run, once for each reason.
func (w *World) WhyMissing(id cluster.WorkloadID) (why []string) {
	st := w.State
	var down []cluster.PodID
	for pod, p := range st.PodsUnder(id) {
		if !p.Running() {
			down = append(down, pod)
		}
	}
	st.SortPods(down)
	told := map[string]bool{}
	for _, pod := range down[:min(len(down), 4*mostReasons)] {
		if reason := w.whyNotRunning(pod); !told[reason] && len(why) < mostReasons {
			told[reason], why = true, append(why, st.Pods[pod].Name+" "+reason)
		}
	}
	if refusal := st.Refusal(id); refusal != "" {
		why = append(why, refusal)
	}
	return why
}

func (w *World) whyNotRunning(pod cluster.PodID) string {
	switch p := &w.State.Pods[pod]; {
	case p.Pending():
		return "is Pending: " + w.Scheduler.Message(w.State, pod)
	case w.State.InTransit(p) && p.Terminating:
		return "is still terminating on " + w.State.Nodes[p.Node].Name
	case w.State.InTransit(p):
		return "is still starting on " + w.State.Nodes[p.Node].Name
	case p.Terminating:
		return "stays Terminating on " + w.State.Nodes[p.Node].Name + ", which is unreachable"
	case p.Blocked != cluster.NotBlocked:
		why, _ := w.State.WhyBlocked(p)
		return why
	default:
		return "is not ready on " + w.State.Nodes[p.Node].Name
	}
}

func (w *World) stuckDrain() Blockage {
	st, pods := w.State, w.Listed()
	st.SortPods(pods)
	b := Blockage{Pos: w.StepPos(), Workload: cluster.NoWorkload}
	var nodes []string
	told := map[cluster.WorkloadID]bool{}
	for _, pod := range pods {
		p := &st.Pods[pod]
		nodes = append(nodes, st.Nodes[p.Node].Name)
		top := st.Top(p.Owner)
		if told[top] {
			continue
		}
		if told[top] = true; p.Terminating {
			b.Why = append(b.Why, p.FullName()+" "+w.whyNotRunning(pod))
		} else {
			b.Why = append(b.Why, fmt.Sprintf("cannot evict %s, as it would violate the pod's disruption budget: %s", p.FullName(), eviction.Refusal(st, p)))
			b.Why = append(b.Why, w.WhyMissing(top)...)
		}
	}
	slices.Sort(nodes)
	if nodes = slices.Compact(nodes); len(nodes) > mostReasons {
		nodes = append(nodes[:mostReasons], "others")
	}
	b.Message = fmt.Sprintf("the drain cannot finish: %d of its pods stay on %s", len(pods), strings.Join(nodes, ", "))
	return b
}

// List marks a pod for the current drain to evict.
func (w *World) List(pod cluster.PodID) {
	w.State.Pods[pod].Listed, w.listed = true, append(w.listed, pod)
}

// Listed has the pods that the current drain has yet to evict.
func (w *World) Listed() []cluster.PodID {
	w.listed = slices.DeleteFunc(w.listed, func(id cluster.PodID) bool { return !w.State.Pods[id].Listed })
	slices.Sort(w.listed)
	w.listed = slices.Compact(w.listed)
	return slices.Clone(w.listed)
}

func (w *World) unlist() {
	for _, id := range w.Listed() {
		w.State.Pods[id].Listed = false
	}
	for _, n := range w.State.AllNodes() {
		n.Upgrade = cluster.NoUpgrade
	}
}
