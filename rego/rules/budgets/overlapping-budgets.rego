# METADATA
# title: Two PodDisruptionBudgets cover one pod
# description: >-
#   The eviction API refuses a pod that more than one budget covers, so each drain of its node hangs.
# custom:
#   fix: >-
#     narrow the selectors until each pod has one budget
#   for_each: budget
#   needs: budget.overlaps
#   blind_to_names: true
package schedtest.rules.overlapping_budgets

import input.budget

warn contains {"msg": sprintf("covers the same pods as %s", [concat(" and ", budget.overlaps)]), "field": field} if {
	count(budget.overlaps) > 0
	budget.workloads > 0
}

field := "spec.maxUnavailable" if {
	budget.spec.maxUnavailable
} else := "spec.minAvailable" if {
	budget.spec.minAvailable
} else := "spec"
