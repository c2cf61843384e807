# METADATA
# title: A VPA could ask for more than any node has
# description: >-
#   The VPA does not look at nodes. If usage grows past the largest, it evicts the pod, and the new one stays
#   Pending.
# custom:
#   fix: >-
#     set resourcePolicy.containerPolicies[].maxAllowed, so that a whole pod fits a node beside its DaemonSets
#   for_each: vpa
#   needs: vpa.target
#   blind_to_names: true
package schedtest.rules.vpa_outgrows_nodes

import input.vpa

warn contains {"msg": msg, "field": "spec.resourcePolicy"} if {
	applies
	uncapped := [ceiling.resource | some ceiling in vpa.ceilings; count(ceiling.uncapped) > 0]
	count(uncapped) > 0
	msg := sprintf("has no cap on %s, so a pod could outgrow every node", [concat(" and ", uncapped)])
}

warn contains {"msg": msg, "field": "spec.resourcePolicy"} if {
	applies
	some ceiling in vpa.ceilings
	not ceiling.unknown_node_may_fit
	count(ceiling.uncapped) == 0
	ceiling.largest_node > 0
	ceiling.amount > ceiling.largest_node
	msg := sprintf(
		"lets a pod request %[1]d%[3]s of %[4]s, and the largest node has %[2]d%[3]s",
		[ceiling.amount, ceiling.largest_node, {"cpu": "m", "memory": "Mi"}[ceiling.resource], ceiling.resource],
	)
}

applies if vpa.mode != "Off"
