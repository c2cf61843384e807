package steps

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// restart is kubectl rollout restart.
type restart struct{ objects }

func readRestart(r scenario.Reader, n *document.Node, namespace string) action {
	return restart{objects{r.Selector(n), namespace}}
}

func (a restart) Footprint() scenario.Footprint {
	f := a.objects.Footprint()
	f.MayRoll, f.MayBlock = true, true
	return f
}

func (a restart) tasks() []sim.Task {
	return a.onWorkloads("restart takes a Deployment, StatefulSet or DaemonSet", func(w *sim.World, id cluster.WorkloadID, pos diag.Pos) bool {
		rolls := w.State.Workloads[id].Traits().RollsOut
		if rolls {
			RestartWorkload(w, id, fmt.Sprintf("step %d", w.Step), pos)
		}
		return rolls
	})
}

// RestartWorkload starts a rollout by stamping the pod template.
func RestartWorkload(w *sim.World, id cluster.WorkloadID, stamp string, pos diag.Pos) {
	workload := &w.State.Workloads[id]
	if deployment, ok := workload.Typed.(*appsv1.Deployment); ok && deployment.Spec.Paused {
		w.Errors.Addf(pos, "can't restart paused %s; resume it first, with a patch of spec.paused", workload.Ref())
		return
	}
	key := workload.Key
	if referred := admission.WorkloadRef(workload.Object); referred != "" {
		key.Group, key.Kind, key.Name = appsv1.GroupName, string(cluster.Deployment), referred
	}
	if old := stored(w, key); old != nil {
		patchStored(w, old, restartPatch(stamp), pos)
	}
}

func restartPatch(stamp string) []byte {
	return fmt.Appendf(nil, `{"spec":{"template":{"metadata":{"annotations":{%q:%q}}}}}`, admission.RestartedAt, stamp)
}
