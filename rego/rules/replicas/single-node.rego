# METADATA
# title: All replicas run on one node
# description: >-
#   Losing or draining that node takes every replica down at once.
# custom:
#   fix: >-
#     add a topology spread constraint over kubernetes.io/hostname, or pod anti-affinity
#   for_each: workload
#   needs: workload.only_node
#   blind_to_names: true
package schedtest.rules.single_node

import input.workload

warn contains {"msg": msg, "field": "spec.replicas"} if {
	workload.scalable
	workload.replicas > 1
	workload.running > 1
	workload.other_node_open
	msg := sprintf("all %d replicas run on the node %s", [workload.running, workload.only_node])
}
