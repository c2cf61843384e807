# METADATA
# title: Nodes with accelerators have no taint
# description: >-
#   Any pod may land there and fill the node, leaving the hardware idle.
# custom:
#   fix: >-
#     taint them, for instance with nvidia.com/gpu=present:NoSchedule, and tolerate that in the pods that use the
#     hardware
#   for_each: node
#   needs: node.accelerators
#   blind_to_names: true
package schedtest.rules.untainted_hardware

import input.node

warn contains {"msg": sprintf("offers %s, and no taint keeps other pods away", [concat(" and ", node.accelerators)])} if {
	count(node.accelerators) > 0
	not tainted
	input.cluster.accelerator_nodes < input.cluster.nodes
}

tainted if node.object.spec.taints[_].effect != "PreferNoSchedule"
