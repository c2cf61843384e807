# METADATA
# title: A node selector asks for a label that no node has
# description: >-
#   A required term that matches no node leaves the pod Pending. A preferred or negated one does nothing, and
#   nobody notices.
# custom:
#   fix: >-
#     correct the label, or put it on the nodes
#   for_each: workload
#   needs: workload.unknown_node_labels
#   blind_to_names: true
package schedtest.rules.unknown_node_label

import input.workload

warn contains {"msg": sprintf("no node has the label %s%s", [label.label, label.suggestion]), "field": label.field} if {
	some label in workload.unknown_node_labels
	label.use != "topologyKey"
	meant_to_match(label)
}

meant_to_match(label) if not optional(label)

# Portable manifests name labels of other clouds in alternatives and exclusions, so only a near miss counts.
meant_to_match(label) if label.near_miss

optional(label) if label.operator in {"NotIn", "DoesNotExist"}

optional(label) if {
	label.alternative
	workload.running > 0
}

optional(_) if workload.controller == "DaemonSet"
