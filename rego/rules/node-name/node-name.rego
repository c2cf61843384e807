# METADATA
# title: A pod names its node
# description: >-
#   nodeName skips the scheduler: NoSchedule taints and cordons are ignored, and the pod fails if the node is
#   full or gone.
# custom:
#   fix: >-
#     use a nodeSelector or node affinity
#   for_each: workload
#   needs: workload.spec.nodeName
#   blind_to_names: true
package schedtest.rules.node_name

import data.schedtest.std.workloads
import input.workload

warn contains {"msg": msg, "field": workloads.field("nodeName")} if {
	not observed
	msg := sprintf("nodeName: %s skips the scheduler", [workload.spec.nodeName])
}

# A snapshot shows where a pod is, and not what its author wrote.
observed if {
	workload.live
	workload.bare
}
