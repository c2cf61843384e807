# METADATA
# title: A pod relies on a deprecated node label
# description: >-
#   New nodes may not carry it, and the pod then loses its place or its spread.
# custom:
#   fix: >-
#     use the label that replaces it
#   for_each: workload
#   needs: workload.node_labels
#   blind_to_names: true
package schedtest.rules.deprecated_node_label

import input.workload

warn contains {"msg": sprintf("%s is deprecated in favour of %s", [label.key, successor]), "field": label.field} if {
	some label in workload.node_labels
	successor := successors[label.key]
	not successor in {other.key | some other in workload.node_labels}
	input.cluster.nodes > 0
}

successors := {
	"beta.kubernetes.io/arch": "kubernetes.io/arch",
	"beta.kubernetes.io/os": "kubernetes.io/os",
	"beta.kubernetes.io/instance-type": "node.kubernetes.io/instance-type",
	"failure-domain.beta.kubernetes.io/region": "topology.kubernetes.io/region",
	"failure-domain.beta.kubernetes.io/zone": "topology.kubernetes.io/zone",
	"node-role.kubernetes.io/master": "node-role.kubernetes.io/control-plane",
}
