package expect

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

// recommended is the target of each workload's VPA.
type recommended struct{ amounts }

func readRecommended(r scenario.Reader, n *document.Node) podCheck {
	return recommended{readAmounts(r, n)}
}

func (c recommended) evaluate(v *evaluator, g *group) mismatch {
	if len(g.workloads) == 0 {
		return func() Failure {
			return Failure{Message: "expected a recommendation, but no such workload exists at this point"}
		}
	}
	for _, id := range g.workloads {
		target, _ := v.world.Autoscalers.Recommended(id)
		for _, name := range slices.Sorted(maps.Keys(c.amounts)) {
			want := c.amounts[name]
			seen, has := target[corev1.ResourceName(name)]
			if has && want.Holds(seen) {
				continue
			}
			return func() Failure {
				f := Failure{Why: v.world.Autoscalers.Explain(v.State, id)}
				found := "is " + seen.String()
				if !has {
					found, f.Fix = "is missing", "a recommendation needs a VerticalPodAutoscaler, a usage step and then a wait"
				}
				f.Message = fmt.Sprintf("expected a %s recommendation of %s, but that for %s %s", name, want.Text, v.Workloads[id].Ref(), found)
				return f
			}
		}
	}
	return nil
}
