package sim

import (
	"strings"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/usage"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/daemonset"
	"github.com/schedtest/sched-test/engine/internal/controller/eviction"
	"github.com/schedtest/sched-test/engine/internal/controller/nodelifecycle"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/instancetype"
	"github.com/schedtest/sched-test/engine/internal/loop"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
)

// Host is the world as its loops see it.
func (w *World) Host() loop.Host { return host{w} }

// host implements loop.Host and autoscaler.Host.
type host struct{ w *World }

func (h host) State() *cluster.State { return h.w.State }

func (h host) Loops() []loop.Loop { return h.w.Loops }

func (h host) CatchUp() { h.w.CatchUp() }

func (h host) Bind(pod cluster.PodID, node cluster.NodeID) {
	h.w.Scheduler.Bind(h.w.State, pod, node, choice.First{})
}

func (h host) Adjust(owner cluster.WorkloadID, t *cluster.Template) *cluster.Template {
	return h.w.Autoscalers.Adjust(owner, t)
}

func (h host) Recording() bool { return h.w.options.Record }

func (h host) Eventf(format string, args ...any) { h.w.Eventf(format, args...) }

func (h host) Fail(err *diag.Error) { h.w.Fail(err) }

func (h host) Usage() *usage.Store { return loop.Find[*usage.Store](h.w.Loops[h.w.firstPeriodic:]) }

func (h host) InstanceTypes() []*instancetype.Type { return h.w.Program.Scenario.InstanceTypes }

func (h host) Scale(id cluster.WorkloadID, replicas int32) {
	if workload := &h.w.State.Workloads[id]; h.w.WithinLimit(workload.ControllerKind, replicas, workload.Pos) {
		h.w.Controllers.Scale(id, replicas)
	}
}

func (h host) Evict(pod cluster.PodID) (refusal string) {
	st := h.w.State
	if refusal = eviction.Refusal(st, &st.Pods[pod]); refusal == "" {
		st.DeletePod(pod, cluster.Evicted)
		h.w.CatchUp()
	}
	return refusal
}

func (h host) Resize(pod cluster.PodID, to *cluster.Template) (refusal string) {
	st := h.w.State
	if len(st.ObjectsIn(cluster.Quotas, to.Namespace)) > 0 {
		without := st.Clone()
		without.RemovePod(pod, cluster.Deleted)
		if err := admission.CheckPodQuota(without, to); err != nil {
			return err.Error()
		}
	}
	st.SetTemplate(pod, to)
	h.w.CatchUp()
	return ""
}

func (h host) ConsolidatesOnlyAtLimits() bool { return h.w.ConsolidatesOnlyAtLimits }

func (h host) AddNode(node *cluster.NodeSpec, like string) {
	CopyDrivers(h.w.State, like, node.Name)
	h.UpdateNode(node)
	h.w.StartStaticPods(like, h.w.State.NodeNamed(node.Name))
	h.w.CatchUp()
}

func (h host) UpdateNode(node *cluster.NodeSpec) {
	nodelifecycle.PutNode(h.w.State, node)
	h.w.CatchUp()
}

func (h host) RemoveNode(node cluster.NodeID) {
	h.w.State.RemoveNode(node)
	h.w.CatchUp()
}

func (h host) Queued(st *cluster.State, pod cluster.PodID) bool {
	spec := &st.Pods[pod].Template.Pod.Spec
	return len(spec.SchedulingGates) == 0 && h.w.Program.Config.Handles(spec.SchedulerName)
}

func (h host) Assume(st *cluster.State, pod cluster.PodID, node cluster.NodeID) {
	h.w.Scheduler.Assume(st, pod, node)
}

func (h host) Fits(st *cluster.State, pod cluster.PodID, node cluster.NodeID) bool {
	return h.w.Scheduler.Fits(st, pod, node)
}

func (h host) Rearrange(st *cluster.State, pods []cluster.PodID) *scheduler.Rearrangement {
	return h.w.Scheduler.Rearrange(st, pods)
}

func (h host) Misfit(st *cluster.State, pod cluster.PodID, node cluster.NodeID) string {
	for _, verdict := range h.w.Scheduler.Explain(st, pod).Nodes {
		if verdict.Node == node {
			return strings.Join(verdict.Reasons, ", ")
		}
	}
	return ""
}

func (h host) TryNode(clone *cluster.State, node *cluster.NodeSpec, like string) cluster.NodeID {
	CopyDrivers(clone, like, node.Name)
	id := clone.PutNode(node)
	startStaticPods(clone, like, id)
	daemonset.StartOn(h.w.Controllers, clone, id)
	return id
}
