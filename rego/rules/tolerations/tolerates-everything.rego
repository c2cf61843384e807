# METADATA
# title: A pod tolerates every taint
# description: >-
#   It may land on dedicated, cordoned or failing nodes, and come back to a node that is being drained.
# custom:
#   fix: >-
#     give each toleration a key
#   for_each: workload
#   needs: workload.spec.tolerations
#   blind_to_names: true
package schedtest.rules.tolerates_everything

import data.schedtest.std.workloads
import input.workload

warn contains {"msg": "a toleration with no key tolerates every taint", "field": field} if {
	workload.controller != "DaemonSet"
	some i, toleration in workload.spec.tolerations
	not toleration.key
	not toleration.effect == "PreferNoSchedule"
	field := workloads.field(sprintf("tolerations[%d]", [i]))
}
