# METADATA
# title: A topology key is on no node
# description: >-
#   Anti-affinity and soft spread over such a key do nothing. Affinity and hard spread leave the pod Pending.
# custom:
#   fix: >-
#     correct the topologyKey, or put that label on the nodes
#   for_each: workload
#   needs: workload.unknown_node_labels
#   blind_to_names: true
package schedtest.rules.unknown_topology_key

warn contains {"msg": sprintf("no node has the topology key %s%s", [label.key, label.suggestion]), "field": label.field} if {
	some label in input.workload.unknown_node_labels
	label.use == "topologyKey"
}
