# METADATA
# title: A new volume may be made in a zone that its pod cannot use
# description: >-
#   With volumeBindingMode Immediate, the provisioner picks each volume's zone before the pod has a node. The
#   simulation assumes a lucky pick. A pod with two such volumes, or one that needs a certain zone, may stay Pending.
# custom:
#   fix: >-
#     use a StorageClass with volumeBindingMode: WaitForFirstConsumer
#   for_each: workload
#   needs: workload.immediate_volumes
#   blind_to_names: true
package schedtest.rules.immediate_binding

import data.schedtest.std.workloads
import input.workload

warn contains {"msg": msg, "field": workloads.field("volumes")} if {
	count(workload.immediate_volumes) > 1
	names := concat(" and ", [volume.name | some volume in workload.immediate_volumes])
	msg := sprintf("its volumes %s may be made in different zones", [names])
}

warn contains {"msg": msg, "field": label.field} if {
	some volume in workload.immediate_volumes
	some label in workload.node_labels
	label.use in {"nodeSelector", "required"}
	endswith(label.key, "/zone")
	msg := sprintf("it selects a zone, and the class %s may make its volume %s in another", [volume.class, volume.name])
}
