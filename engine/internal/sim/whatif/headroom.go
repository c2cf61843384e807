package whatif

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/volumebinder"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/loop"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/advice"
)

var tooManyPods = fmt.Sprintf("it was not tried, since a run holds at most %d pods; there may be more room", limits.Pods)

// Headroom is how many more replicas of each of some workloads would be placed together, with
// no preemption, up to limit. stop says what keeps the next one out.
func Headroom(w *sim.World, workloads []cluster.WorkloadID, limit int) (more int, stop string) {
	if len(workloads) == 1 && limit > 1 {
		if more, stop, counted := countRoom(w, workloads[0], limit); counted {
			return more, stop
		}
	}
	c := w.Unwatched()
	defer c.State.Discard()
	more, stop, _ = fill(c, workloads, limit)
	return more, stop
}

// HeadroomAdvice says what to try so that the replica at which Headroom stops would be placed.
func HeadroomAdvice(w *sim.World, workloads []cluster.WorkloadID, limit int) string {
	c := w.Unwatched()
	_, stop, pending := fill(c, workloads, limit)
	if pending == cluster.NoPod {
		return advice.ForRefusal(stop, 1)
	}
	return advice.ForPod(c, pending)
}

// fill is Headroom on a world that it may change. pending is the pod that found no node, if one did.
func fill(c *sim.World, workloads []cluster.WorkloadID, limit int) (more int, stop string, pending cluster.PodID) {
	if len(workloads) == 0 {
		return 0, "no workload is selected", cluster.NoPod
	}
	for ; more < limit; more++ {
		for _, id := range workloads {
			if c.State.PodCount() >= limits.Pods {
				return more, tooManyPods, cluster.NoPod
			}
			pod, refusal := c.Controllers.CreateExtra(id)
			if pod == cluster.NoPod {
				return more, refusal, cluster.NoPod
			}
			if !c.State.Pods[pod].Pending() {
				continue
			}
			c.CatchUp()
			loop.Find[*volumebinder.Loop](c.Loops).Sync(choice.First{})
			node := c.Scheduler.Schedule(c.State, pod, choice.First{}).Node
			if node == cluster.NoNode {
				return more, whyNoRoom(c, c.State, pod), pod
			}
			c.Scheduler.Bind(c.State, pod, node, choice.First{})
			if p := &c.State.Pods[pod]; p.Blocked == cluster.WrongOS {
				why, _ := c.State.WhyBlocked(p)
				return more, "it " + why, cluster.NoPod
			}
		}
	}
	return more, "", cluster.NoPod
}

func whyNoRoom(w *sim.World, st *cluster.State, pod cluster.PodID) string {
	why, _, _ := strings.Cut(w.Scheduler.Message(st, pod), " preemption: ")
	return why
}

// countRoom gives what fill would, from each node's free resources. It declines unless those are
// all that one new pod takes from the next.
func countRoom(w *sim.World, id cluster.WorkloadID, limit int) (more int, stop string, counted bool) {
	sc, workload, allowed := w.Program.Scenario, &w.State.Workloads[id], limits.Pods-w.State.PodCount()
	if traits := workload.Traits(); !traits.Scalable || traits.Ordinals || allowed <= 0 || sc.Scheduler != nil || len(sc.Mutations) > 0 ||
		len(w.State.ObjectsIn(cluster.Quotas, workload.Namespace)) > 0 || hasNominations(w.State) {
		return 0, "", false
	}
	c := w.Unwatched()
	st := c.State
	defer st.Discard()
	pod, _ := c.Controllers.CreateExtra(id)
	if pod == cluster.NoPod || !st.Pods[pod].Pending() || !takesOnlyResources(st.Pods[pod].Template) {
		return 0, "", false
	}
	t, full := st.Pods[pod].Template, st.Clone()
	defer full.Discard()
	for node, n := range st.AllNodes() {
		if !c.Scheduler.Fits(st, pod, node) {
			continue
		}
		if cluster.OSMismatch(t, n.NodeSpec) != "" {
			return 0, "", false
		}
		room := min(n.RoomFor(t), int64(limits.Pods))
		if more += int(room); more >= limit && limit <= allowed {
			return limit, "", true
		} else if more >= allowed {
			return allowed, tooManyPods, true
		}
		full.Nodes[node].Count(t, room)
	}
	return more, whyNoRoom(c, full, pod), true
}

func hasNominations(st *cluster.State) bool {
	for _, p := range st.AllPods() {
		if p.Nominated != cluster.NoNode {
			return true
		}
	}
	return false
}

// takesOnlyResources reports whether a pod can close a node to its like only by its requests.
func takesOnlyResources(t *cluster.Template) bool {
	spec := &t.Pod.Spec
	if a := spec.Affinity; a != nil && (a.PodAffinity != nil && len(a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0 ||
		a.PodAntiAffinity != nil && len(a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0) {
		return false
	}
	hardSpread := func(c corev1.TopologySpreadConstraint) bool { return c.WhenUnsatisfiable != corev1.ScheduleAnyway }
	attached := func(v corev1.Volume) bool {
		return v.ConfigMap == nil && v.Secret == nil && v.EmptyDir == nil && v.Projected == nil && v.DownwardAPI == nil && v.HostPath == nil
	}
	hasHostPort := func(c corev1.Container) bool {
		return slices.ContainsFunc(c.Ports, func(p corev1.ContainerPort) bool { return p.HostPort > 0 })
	}
	return !t.MayUseDevices() && !slices.ContainsFunc(spec.TopologySpreadConstraints, hardSpread) && !slices.ContainsFunc(spec.Volumes, attached) &&
		!slices.ContainsFunc(slices.Concat(spec.InitContainers, spec.Containers), hasHostPort)
}
