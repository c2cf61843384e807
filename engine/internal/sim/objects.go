package sim

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

func (w *World) actOnObjects(a *scenario.OnObjects, namespace string) {
	done := map[api.Key]bool{}
	found := make([][]api.Key, len(a.Targets))
	for i, term := range a.Targets {
		found[i] = w.targets(term, namespace)
	}
	pods := w.podsAt(slices.Concat(found...))
	for i, term := range a.Targets {
		acted := len(found[i]) == 0
		for _, key := range found[i] {
			acted = done[key] || w.actOn(key, a.Verb, pods, term.Pos) || acted
			done[key] = true
		}
		if !acted {
			takes := map[scenario.Verb]string{
				scenario.Restart: "Deployment, StatefulSet or DaemonSet", scenario.Trigger: "CronJob", scenario.Complete: "Job that is running",
			}
			w.Errors.Addf(term.Pos, "%s takes a %s, and %s is none", a.Verb, takes[a.Verb], term.Text)
		}
	}
}

// actOn reports whether the verb applies to the object.
func (w *World) actOn(key api.Key, verb scenario.Verb, pods map[api.Key]cluster.PodID, pos diag.Pos) bool {
	id := w.State.WorkloadAt(key)
	if verb == scenario.Delete {
		if pod, isPod := pods[key]; isPod && (id == cluster.NoWorkload || w.State.Workloads[id].Controller != "") {
			if w.State.Pods[pod].Template != nil {
				w.State.DeletePod(pod, cluster.Deleted)
			}
		} else {
			w.deleteObject(key)
		}
		return true
	}
	if id == cluster.NoWorkload {
		return false
	}
	switch workload := &w.State.Workloads[id]; {
	case verb == scenario.Restart && controller.Rolls(workload.ControllerKind):
		w.Restart(id, fmt.Sprintf("step %d", w.Step), pos)
	case verb == scenario.Trigger && workload.ControllerKind == cluster.CronJob:
		w.Controllers.Trigger(id)
	case verb == scenario.Complete && (workload.ControllerKind == cluster.Job || workload.ControllerKind == cluster.CronJob):
		running := slices.DeleteFunc(append([]cluster.WorkloadID{id}, workload.Children...), func(job cluster.WorkloadID) bool {
			return w.State.Workloads[job].ControllerKind != cluster.Job || w.State.Workloads[job].Status.Done
		})
		for _, job := range running {
			w.Controllers.Complete(job)
		}
		return len(running) > 0
	default:
		return false
	}
	return true
}

// Restart is kubectl rollout restart.
func (w *World) Restart(id cluster.WorkloadID, stamp string, pos diag.Pos) {
	workload := &w.State.Workloads[id]
	if deployment, ok := workload.Typed.(*appsv1.Deployment); ok && deployment.Spec.Paused {
		w.Errors.Addf(pos, "can't restart paused %s; resume it first, with a patch of spec.paused", workload.Ref())
		return
	}
	key := workload.Key
	if referred := admission.WorkloadRef(workload.Object); referred != "" {
		key.Group, key.Kind, key.Name = appsv1.GroupName, string(cluster.Deployment), referred
	}
	if old := w.stored(key); old != nil {
		w.patchStored(old, restartPatch(stamp), pos)
	}
}

func (w *World) deleteObject(key api.Key) {
	st := w.State
	switch id := st.WorkloadAt(key); {
	case id != cluster.NoWorkload:
		w.Controllers.Remove(id)
	case isCore(key, nodeKind):
		if node := st.NodeNamed(key.Name); node != cluster.NoNode {
			st.RemoveNode(node)
		}
	case key.GroupKind() == cluster.Claims:
		w.Controllers.DeleteClaim(key)
	case key.GroupKind() == cluster.Volumes:
		w.Controllers.DeleteVolume(key)
	case key.GroupKind() == cluster.Namespaces:
		w.emptyNamespace(key.Name)
		st.RemoveObject(key)
	default:
		st.RemoveObject(key)
	}
}

func (w *World) emptyNamespace(namespace string) {
	for id, workload := range w.State.AllWorkloads() {
		if workload.Namespace == namespace {
			w.Controllers.Remove(id)
		}
	}
	for _, kind := range w.State.ObjectKinds() {
		for _, o := range slices.Clone(w.State.ObjectsIn(kind, namespace)) {
			w.deleteObject(o.Key)
		}
	}
}
