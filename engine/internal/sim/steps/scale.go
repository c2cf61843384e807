package steps

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/keda"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/cronjob"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Scale is kubectl scale, for each target in the order written.
type Scale struct {
	Targets []scenario.Scale
	// JobsAsOne is for a step after which only the number of running pods matters. The search cannot
	// tell that the pods of different Jobs are alike.
	JobsAsOne bool
	namespace string
}

func readScale(r scenario.Reader, n *document.Node, namespace string) action {
	s := &Scale{namespace: namespace}
	for _, field := range n.Items {
		s.Targets = append(s.Targets, scenario.Scale{Target: r.KeyTerm(field), Replicas: int32(*r.Whole(field, limits.Pods)), Max: field.Text == "max"})
	}
	return s
}

func scaleSummary(n *document.Node) string {
	return joinItems(n, ", ", func(field *document.Node) string { return field.Key + " to " + field.Text })
}

// Footprint implements scenario.Action.
func (s *Scale) Footprint() scenario.Footprint {
	f := scenario.Footprint{Scales: s.Targets}
	for _, t := range s.Targets {
		f.Workloads = append(f.Workloads, t.Target)
	}
	return f
}

func (s *Scale) tasks() []sim.Task { return each(s.Targets, s.run) }

func (s *Scale) run(w *sim.World, target scenario.Scale) {
	term := target.Target
	keys, scaled := selectObjects(w, term, s.namespace), false
	for _, key := range keys {
		id := w.State.WorkloadAt(key)
		if id != cluster.NoWorkload && target.Max && keda.Parse(w.State.Workloads[id].Object) != nil {
			StartAllJobs(w, id, s.JobsAsOne)
			scaled = true
		}
		if id == cluster.NoWorkload || !w.State.Workloads[id].Traits().Scalable {
			continue
		}
		replicas, known := target.Replicas, true
		if target.Max {
			replicas, known = maxReplicas(w.State, id)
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

// StartAllJobs takes a ScaledJob to its maximum. With asOne, one Job has the pods of all that are missing.
func StartAllJobs(w *sim.World, id cluster.WorkloadID, asOne bool) {
	missing := keda.MissingJobs(w.State, id)
	if missing == 0 || !w.WithinLimit(cluster.Job, missing, w.State.Workloads[id].Pos) {
		return
	}
	if asOne && cronjob.TriggerAsOne(w.Controllers, id, missing) {
		return
	}
	for range missing {
		cronjob.Trigger(w.Controllers, id)
	}
}

// maxReplicas is the maxReplicas of a workload's HPA, if it has one.
func maxReplicas(st *cluster.State, id cluster.WorkloadID) (replicas int32, found bool) {
	workload := &st.Workloads[id]
	for _, o := range st.ObjectsIn(cluster.HPAs, workload.Namespace) {
		if hpa, ok := o.Typed.(*autoscalingv2.HorizontalPodAutoscaler); ok && hpa.Spec.ScaleTargetRef.Kind == workload.Kind && hpa.Spec.ScaleTargetRef.Name == workload.Name {
			replicas, found = max(replicas, hpa.Spec.MaxReplicas), true
		}
	}
	return replicas, found
}
