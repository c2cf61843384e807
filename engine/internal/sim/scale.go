package sim

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

func (w *World) scaleAll(target *scenario.ScaleTarget, namespace string) {
	term := target.Target
	keys, scaled := w.targets(term, namespace), false
	for _, key := range keys {
		id := w.State.WorkloadAt(key)
		if id == cluster.NoWorkload || !controller.Scalable(w.State.Workloads[id].ControllerKind) {
			continue
		}
		replicas, known := target.Replicas, true
		if target.Max {
			replicas, known = w.MaxReplicas(id)
		}
		if scaled = scaled || known; known && w.WithinLimit(w.State.Workloads[id].ControllerKind, replicas, term.Pos) {
			w.Controllers.Scale(id, replicas)
		}
	}
	switch {
	case scaled || len(keys) == 0:
	case target.Max && term.Name == "*":
		w.Eventf("no workload has an HPA")
	case target.Max:
		w.Errors.Addf(term.Pos, "`max` is the maxReplicas of an HPA, and %s has none", term.Text)
	default:
		w.Errors.Addf(term.Pos, "%s cannot be scaled: only a Deployment, a ReplicaSet or a StatefulSet has replicas", term.Text)
	}
}

// MaxReplicas is the maxReplicas of a workload's HPA, if it has one.
func (w *World) MaxReplicas(id cluster.WorkloadID) (replicas int32, found bool) {
	workload := &w.State.Workloads[id]
	for _, o := range w.State.ObjectsIn(cluster.HPAs, workload.Namespace) {
		if hpa, ok := o.Typed.(*autoscalingv2.HorizontalPodAutoscaler); ok && hpa.Spec.ScaleTargetRef.Kind == workload.Kind && hpa.Spec.ScaleTargetRef.Name == workload.Name {
			replicas, found = max(replicas, hpa.Spec.MaxReplicas), true
		}
	}
	return replicas, found
}
