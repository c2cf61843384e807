// Package eviction is the eviction API. It follows pkg/registry/core/pod/storage/eviction.go.
package eviction

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// Drainable reports whether a drain evicts a pod: all but those of DaemonSets, and mirror pods.
func Drainable(st *cluster.State, p *cluster.Pod) bool {
	return !st.Workloads[p.Owner].OwnerTraits().PerNode && !p.Template.Mirror()
}

// Refusal is what the eviction API would answer if it refused, and else empty.
func Refusal(st *cluster.State, p *cluster.Pod) string {
	budgets := st.BudgetsOver(p.Template)
	switch {
	case len(budgets) == 0 || p.Pending() || p.Terminating:
		return ""
	case len(budgets) > 1:
		return fmt.Sprintf("This pod has more than one PodDisruptionBudget (%s and %s), which the eviction subresource does not support.", budgets[0].Name, budgets[1].Name)
	}
	b, status := budgets[0], st.BudgetStatus(budgets[0])
	switch {
	case status.Allowed > 0 || SparesBudget(b, status, p):
		return ""
	case status.Error != "":
		return fmt.Sprintf("The disruption budget %s does not allow evicting pods currently because it failed sync: %s", b.Name, status.Error)
	default:
		return fmt.Sprintf("The disruption budget %s needs %d healthy pods and has %d currently", b.Name, status.Desired, status.Healthy)
	}
}

// SparesBudget reports whether a pod is not ready, and may go without using up its budget.
func SparesBudget(b *cluster.Budget, status cluster.BudgetStatus, p *cluster.Pod) bool {
	return !p.Ready && (ptr.Deref(b.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow || status.Healthy >= status.Desired && status.Desired > 0)
}

// Evict evicts as many of some pods as their budgets allow now, and reports whether any went.
func Evict(host loop.Host, pods []cluster.PodID, reason string, ch choice.Chooser) bool {
	st := host.State()
	var free []cluster.PodID
	guarded := map[*cluster.Budget][]cluster.PodID{}
	statuses := map[*cluster.Budget]cluster.BudgetStatus{}
	over := map[*cluster.Template][]*cluster.Budget{}
	for _, pod := range pods {
		p := &st.Pods[pod]
		budgets, known := over[p.Template]
		if !known {
			budgets = st.BudgetsOver(p.Template)
			over[p.Template] = budgets
		}
		switch {
		case p.Terminating || len(budgets) > 1:
		case len(budgets) == 0:
			free = append(free, pod)
		default:
			b := budgets[0]
			if _, known := statuses[b]; !known {
				statuses[b] = st.BudgetStatus(b)
			}
			if SparesBudget(b, statuses[b], p) {
				free = append(free, pod)
			} else if statuses[b].Allowed > 0 {
				guarded[b] = append(guarded[b], pod)
			}
		}
	}
	evict := func(pod cluster.PodID) {
		p := &st.Pods[pod]
		host.Eventf("evicted %s from %s: %s", p.FullName(), st.Nodes[p.Node].Name, reason)
		st.DeletePod(pod, cluster.Evicted)
	}
	loop.ChooseN(host, ch, choice.Tie{}, free, len(free), evict)
	for _, b := range slices.SortedFunc(maps.Keys(guarded), func(a, b *cluster.Budget) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	}) {
		loop.ChooseN(host, ch, choice.Tie{Kind: choice.Eviction, What: "the budget " + b.Name}, guarded[b], statuses[b].Allowed, evict)
	}
	return len(free) > 0 || len(guarded) > 0
}
