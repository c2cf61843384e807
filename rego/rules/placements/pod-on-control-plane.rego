# METADATA
# title: An ordinary pod runs on a control-plane node
# description: >-
#   It competes with the API server and etcd for the node.
# custom:
#   fix: >-
#     taint the control plane with node-role.kubernetes.io/control-plane:NoSchedule, and remove the toleration
#     from this pod
#   for_each: workload
#   needs: workload.on_control_plane
#   blind_to_names: true
package schedtest.rules.pod_on_control_plane

import data.schedtest.std.workloads
import input.workload
import input.workload.on_control_plane as placed

warn contains {"msg": "runs on a control-plane node", "why": sprintf("%s is on %s", [placed.pod, placed.node])} if {
	placed.has_choice
	not placed.preferred
	not workloads.pinned
	workload.controller != "DaemonSet"
	workload.namespace != "kube-system"
	placed.priority < system_cluster_critical
}

system_cluster_critical := 2000000000
