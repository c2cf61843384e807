package check

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/expect"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/advice"
)

// admissionKinds are those that decide whether a pod is admitted, whatever other pods there are.
var admissionKinds = []schema.GroupKind{cluster.Namespaces, cluster.LimitRanges, cluster.PriorityClasses, cluster.RuntimeClasses}

// newRefusals fails each workload, of the cluster too, whose pods were admitted before the change and
// would not be after it. Its pods run on, so the rollout does not show that none could be replaced.
// It goes by the canonical run, which is the first to call it.
func (g *gate) newRefusals(w *sim.World) []expect.Failure {
	if g.refusals != nil {
		return *g.refusals
	}
	g.refusals = new([]expect.Failure)
	before := g.previous()
	if !slices.ContainsFunc(admissionKinds, func(kind schema.GroupKind) bool {
		return !slices.EqualFunc(before.State.Objects(kind), w.State.Objects(kind), (*api.Object).SameAs)
	}) {
		return nil
	}
	for id, workload := range topLevel(w.State) {
		was, tried := before.State.WorkloadAt(workload.Key), g.tryTemplates(w)[workload.Key]
		reported := w.State.Refusal(id) != "" || tried != nil && tried.failure != nil
		if was == cluster.NoWorkload || reported || workload.Traits().Bare || workload.Traits().Completes {
			continue
		}
		if refusal := nextRefusal(w, id); refusal != "" && nextRefusal(before, was) == "" && len(*g.refusals) < mostFailures {
			object := expect.Object(w.State, id)
			*g.refusals = append(*g.refusals, expect.Failure{
				Pos: workload.Pos, Object: object, Message: object + ": its next pod would be refused",
				Why: []string{refusal, "it was admitted before the change; the pods that run now stay, but none could be replaced"},
				Fix: advice.ForRefusal(refusal, 1),
			})
		}
	}
	return *g.refusals
}

// nextRefusal is why admission would refuse one more pod of a workload, quotas aside, or empty.
func nextRefusal(w *sim.World, id cluster.WorkloadID) string {
	name := w.State.Workloads[id].Name + "-0"
	if _, err := w.Controllers.Admit(w.Controllers.NewRequest(id, name)); err != nil {
		return admission.Refusal(name, err)
	}
	return ""
}
