package sim

import (
	"strings"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// ValidateAutoscaler checks what admission does not know of an autoscaler's object.
func ValidateAutoscaler(o *api.Object) (errs diag.List) {
	if o.GroupKind() == cluster.VPAs {
		_, errs = autoscaler.ParseVPA(o)
	}
	return errs
}

// Adjust implements controller.Host.
func (w *World) Adjust(owner cluster.WorkloadID, t *cluster.Template) *cluster.Template {
	return w.Autoscalers.Adjust(w.State, owner, t)
}

// ExplainPools says why each pool with `autoscale` does not grow, and why it keeps its nodes.
func (w *World) ExplainPools() []string { return w.Autoscalers.ExplainPools(autoscaleEnv{w}) }

// AutoscalerEnv is the world as the autoscalers see it.
func (w *World) AutoscalerEnv() autoscaler.Env { return autoscaleEnv{w} }

// autoscaleEnv implements autoscaler.Env.
type autoscaleEnv struct{ w *World }

func (e autoscaleEnv) State() *cluster.State { return e.w.State }

func (e autoscaleEnv) Recording() bool { return e.w.options.Record }

func (e autoscaleEnv) Event(text string) { e.w.Eventf("%s", text) }

func (e autoscaleEnv) Scale(id cluster.WorkloadID, replicas int32) {
	if workload := &e.w.State.Workloads[id]; e.w.WithinLimit(workload.ControllerKind, replicas, workload.Pos) {
		e.w.Controllers.Scale(id, replicas)
	}
}

func (e autoscaleEnv) Evict(pod cluster.PodID) (refusal string) {
	st := e.w.State
	if refusal = controller.EvictionRefusal(st, &st.Pods[pod]); refusal == "" {
		st.DeletePod(pod, cluster.Evicted)
		e.w.CatchUp()
	}
	return refusal
}

func (e autoscaleEnv) Resize(pod cluster.PodID, to *cluster.Template) (refusal string) {
	st := e.w.State
	if len(st.ObjectsIn(cluster.Quotas, to.Namespace)) > 0 {
		without := st.Clone()
		without.RemovePod(pod, cluster.Deleted)
		if err := admission.CheckPodQuota(without, to); err != nil {
			return err.Error()
		}
	}
	st.SetTemplate(pod, to)
	e.w.CatchUp()
	return ""
}

func (e autoscaleEnv) AddNode(node *cluster.NodeSpec, like string) {
	CopyCSINode(e.w.State, like, node.Name)
	e.UpdateNode(node)
}

func (e autoscaleEnv) UpdateNode(node *cluster.NodeSpec) {
	e.w.Controllers.PutNode(node)
	e.w.CatchUp()
}

func (e autoscaleEnv) RemoveNode(node cluster.NodeID) {
	e.w.State.RemoveNode(node)
	e.w.CatchUp()
}

func (e autoscaleEnv) Queued(st *cluster.State, pod cluster.PodID) bool {
	spec := &st.Pods[pod].Template.Pod.Spec
	return len(spec.SchedulingGates) == 0 && e.w.Program.Config.Handles(spec.SchedulerName)
}

func (e autoscaleEnv) Fits(st *cluster.State, pod cluster.PodID, node cluster.NodeID) bool {
	return e.w.Scheduler.Fits(st, pod, node)
}

func (e autoscaleEnv) Misfit(st *cluster.State, pod cluster.PodID, node cluster.NodeID) string {
	for _, verdict := range e.w.Scheduler.Explain(st, pod).Nodes {
		if verdict.Node == node {
			return strings.Join(verdict.Reasons, ", ")
		}
	}
	return ""
}

func (e autoscaleEnv) TryNode(clone *cluster.State, node *cluster.NodeSpec, like string) cluster.NodeID {
	CopyCSINode(clone, like, node.Name)
	id := clone.PutNode(node)
	e.w.Controllers.StartDaemons(clone, id)
	return id
}
