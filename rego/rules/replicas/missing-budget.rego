# METADATA
# title: A replicated workload has no PodDisruptionBudget
# description: >-
#   Without a budget, a node upgrade or a scale-down may evict all replicas at once.
# custom:
#   fix: >-
#     add a PodDisruptionBudget with maxUnavailable: 1
#   for_each: workload
#   needs: workload.scalable
#   blind_to_names: true
package schedtest.rules.missing_budget

import input.workload

warn contains {"msg": "several replicas, and no PodDisruptionBudget covers them", "field": "spec.replicas"} if {
	workload.scalable
	not workload.has_budget
	workload.replicas > 1
	workload.pods > 0
}
