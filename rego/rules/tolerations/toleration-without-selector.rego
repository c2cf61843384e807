# METADATA
# title: A pod tolerates a dedicated pool, but nothing sends it there
# description: >-
#   A toleration only permits. The scheduler is as free to put the pod on any other node.
# custom:
#   fix: >-
#     label the pool, and add a nodeSelector or node affinity for that label
#   for_each: workload
#   needs: workload.spec.tolerations
#   blind_to_names: true
package schedtest.rules.toleration_without_selector

import data.schedtest.std.workloads
import input.workload

warn contains {"msg": msg, "field": tolerated.field} if {
	workload.controller != "DaemonSet"
	some tolerated in workload.tolerated_taints
	not tolerated.preferred
	not tolerated.expires
	not regex.match(widening, tolerated.taint)
	not workloads.pinned
	not workload.spec.affinity.podAffinity
	workload.fits_untainted_node
	msg := sprintf("tolerates %s, but nothing sends it to those nodes", [tolerated.taint])
}

# Pods tolerate these to have more nodes to choose from, not to be sent there.
widening := `kubernetes\.io/|CriticalAddonsOnly|(?i:spot|preemptible)`
