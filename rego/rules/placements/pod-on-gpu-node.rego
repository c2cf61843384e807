# METADATA
# title: An ordinary pod runs on a node with accelerators
# description: >-
#   It takes CPU and memory from the pods that need the hardware, and keeps an expensive node from being
#   removed.
# custom:
#   fix: >-
#     taint those nodes, and give the toleration only to pods that use the hardware
#   for_each: workload
#   needs: workload.on_accelerator_node
#   blind_to_names: true
package schedtest.rules.pod_on_gpu_node

import data.schedtest.std.workloads
import input.workload.on_accelerator_node as placed

warn contains {"msg": msg, "why": sprintf("%s is on %s", [placed.pod, placed.node])} if {
	not placed.requests_accelerators
	placed.has_choice
	not placed.preferred
	not workloads.pinned
	input.workload.controller != "DaemonSet"
	msg := sprintf("runs on a node with %s, and requests none", [concat(" and ", placed.accelerators)])
}
