package sim

import (
	"strings"
	"time"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/clusterautoscaler"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/karpenter"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/usage"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/daemonset"
	"github.com/schedtest/sched-test/engine/internal/controller/eviction"
	"github.com/schedtest/sched-test/engine/internal/controller/nodelifecycle"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/instancetype"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/loop"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
)

// webhooks are the autoscalers of no cluster, which only validate objects.
var webhooks = newPeriodic(host{&World{}})

// ValidateAutoscaler checks what admission does not know of an autoscaler's object.
func ValidateAutoscaler(o *api.Object) (errs diag.List) {
	for _, l := range webhooks {
		if v, ok := l.(autoscaler.Validator); ok {
			errs = append(errs, v.Validate(o)...)
		}
	}
	return errs
}

// BootTime is how long the nodes take that an item lets an autoscaler add, if it does.
func BootTime(item scenario.Item) (d time.Duration, addsNodes bool) {
	if item.Nodes != nil && item.Nodes.Autoscale != nil {
		return item.Nodes.Autoscale.BootTime, true
	}
	return karpenter.BootTime, karpenter.IsNodePool(item.Object)
}

// AddsNodes tells whether an item lets an autoscaler add nodes.
func AddsNodes(item scenario.Item) bool {
	_, adds := BootTime(item)
	return adds
}

// Adjust implements controller.Host.
func (w *World) Adjust(owner cluster.WorkloadID, t *cluster.Template) *cluster.Template {
	return w.Autoscalers.Adjust(owner, t)
}

// ExplainPools says why each pool with `autoscale` does not grow, and why it keeps its nodes.
func (w *World) ExplainPools() []string { return w.Autoscalers.ExplainNodes() }

// ClusterAutoscaler is the loop that sizes the pools with `autoscale`.
func (w *World) ClusterAutoscaler() *clusterautoscaler.Loop {
	return loop.Find[*clusterautoscaler.Loop](w.Loops)
}

// These methods complete autoscaler.Host.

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

func (h host) AddNode(node *cluster.NodeSpec, like string) {
	CopyCSINode(h.w.State, like, node.Name)
	h.UpdateNode(node)
	startStaticPods(h.w.State, like, h.w.State.NodeNamed(node.Name))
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
	CopyCSINode(clone, like, node.Name)
	id := clone.PutNode(node)
	startStaticPods(clone, like, id)
	daemonset.StartOn(h.w.Controllers, clone, id)
	return id
}

// WhyNoNode says why no node is added for the first Pending pod of a workload.
func (w *World) WhyNoNode(id cluster.WorkloadID) (why []string) {
	var pending []cluster.PodID
	for pod, p := range w.State.PodsUnder(id) {
		if p.Pending() {
			pending = append(pending, pod)
		}
	}
	if len(pending) == 0 {
		return nil
	}
	w.State.SortPods(pending)
	for _, l := range w.Loops {
		if explainer, ok := l.(autoscaler.PodExplainer); ok {
			if line := explainer.WhyNoNode(pending[0]); line != "" {
				why = append(why, line)
			}
		}
	}
	return why
}
