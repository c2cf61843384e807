# METADATA
# title: A PodDisruptionBudget can never allow an eviction
# description: >-
#   Even with every pod healthy the budget has none to spare, so each drain of their nodes hangs. Percentages
#   round up.
# custom:
#   fix: >-
#     use maxUnavailable: 1, or run more replicas than minAvailable
#   for_each: budget
#   needs: budget.workloads
#   blind_to_names: true
package schedtest.rules.budget_blocks_eviction

import input.budget

warn contains {"msg": msg, "field": setting.field, "why": why} if {
	budget.workloads > 0
	must_stay >= pods
	msg := sprintf("%s allows no eviction, even with %d of %d pods healthy", [setting.text, pods, pods])
}

# As many as it covers once their workloads have all that they want.
pods := budget.pods + budget.missing_pods

# A budget that expects no pods allows nothing.
must_stay := budget.desired_healthy if budget.expected_pods > 0

must_stay := pods if budget.expected_pods == 0

setting := {"text": sprintf("maxUnavailable: %v", [most]), "field": "spec.maxUnavailable"} if {
	most := budget.spec.maxUnavailable
} else := {"text": sprintf("minAvailable: %v", [least]), "field": "spec.minAvailable"} if {
	least := budget.spec.minAvailable
} else := {"text": "a budget with neither minAvailable nor maxUnavailable", "field": "spec"}

why := ["maxUnavailable and percentages need pods whose controller has a number of replicas"] if {
	budget.expected_pods == 0
	setting.field != "spec"
} else := []
