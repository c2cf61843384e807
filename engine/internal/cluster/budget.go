package cluster

import (
	"fmt"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedtest/sched-test/engine/internal/api"
)

// Budget is a PodDisruptionBudget with its selector parsed. It is immutable.
type Budget struct {
	*api.Object
	Spec *policyv1.PodDisruptionBudgetSpec
	// Selector is as eviction reads it: an empty one matches everything, a missing one nothing.
	Selector labels.Selector
}

// BudgetStatus is what the disruption controller would write.
type BudgetStatus struct {
	Expected, Healthy, Desired, Allowed int
	// Error is why the controller could not work it out. Then nothing is allowed.
	Error string
}

type budgetCache map[*api.Object]*Budget

// Budget parses an object of the kind DisruptionBudgets.
func (s *State) Budget(o *api.Object) *Budget {
	b, ok := s.shared.budgets[o]
	if !ok {
		spec := &o.Typed.(*policyv1.PodDisruptionBudget).Spec
		b = &Budget{Object: o, Spec: spec, Selector: ParseSelector(spec.Selector)}
		s.shared.budgets[o] = b
	}
	return b
}

// BudgetsOver lists the budgets that select the pods of a template, by name.
func (s *State) BudgetsOver(t *Template) []*Budget {
	var over []*Budget
	for _, o := range s.ObjectsIn(DisruptionBudgets, t.Namespace) {
		if b := s.Budget(o); b.Selector.Matches(t.Labels) {
			over = append(over, b)
		}
	}
	return over
}

// BudgetStatus counts a budget's pods as they are now.
func (s *State) BudgetStatus(b *Budget) BudgetStatus {
	var status BudgetStatus
	pods, scale, unscalable := 0, 0, ""
	counted, last := map[WorkloadID]bool{}, NoWorkload
	for t := range s.Matching(b.Namespace, b.Selector) {
		for _, p := range s.PodsWith(t) {
			pods++
			if p.Running() {
				status.Healthy++
			}
			if p.Owner == last {
				continue
			}
			top := s.Top(p.Owner)
			if s.Workloads[top].Argo != nil {
				// The disruption controller looks past a ReplicaSet only to a Deployment.
				top = p.Owner
			}
			if replicas, ok := s.Workloads[top].scale(); !ok {
				if unscalable == "" || p.Name < unscalable {
					unscalable = p.Name
				}
			} else if last = p.Owner; !counted[top] {
				counted[top] = true
				scale += replicas
			}
		}
	}
	least, most := b.Spec.MinAvailable, b.Spec.MaxUnavailable
	switch {
	case most == nil && least == nil:
	case most == nil && least.Type == intstr.Int:
		status.Expected, status.Desired = pods, least.IntValue()
	case unscalable != "":
		status.Error = fmt.Sprintf("found no controllers for pod %q", unscalable)
	case most != nil:
		status.Expected, status.Desired = scale, max(0, scale-Share(most, scale, true))
	default:
		status.Expected, status.Desired = scale, Share(least, scale, true)
	}
	if status.Expected > 0 {
		status.Allowed = max(0, status.Healthy-status.Desired)
	}
	return status
}

// scale is what a workload adds to the pods that a budget expects.
func (w *Workload) scale() (replicas int, ok bool) {
	switch owner := w.OwnerTraits(); {
	case w.Controller != "" && !owner.PerNode && !owner.Completes && !owner.Static:
		// A controller that the snapshot lacks is taken to want the pods that it has.
		return 1, true
	case owner.Scalable:
		return int(w.Replicas), true
	default:
		return 0, owner.Bare
	}
}

// Share resolves a number or a percentage of total. Admission has refused malformed ones.
func Share(amount *intstr.IntOrString, total int, roundUp bool) int {
	share, _ := intstr.GetScaledValueFromIntOrPercent(amount, total, roundUp)
	return share
}
