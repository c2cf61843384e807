# METADATA
# title: A running pod could not be placed again
# description: >-
#   Labels, taints or neighbours have changed since it was placed. It runs until its next eviction, and
#   then stays down.
# custom:
#   fix: >-
#     make its constraints match the cluster as it is now, or add a node that meets them
#   for_each: workload
#   needs: workload.running
#   blind_to_names: true
package schedtest.rules.not_reschedulable

import data.schedtest.std.probes
import input.what_if.eviction

warn contains {"msg": "runs now, but a pod that is evicted could not be placed again", "why": eviction.why} if {
	probes.advisable
	input.workload.controller != "DaemonSet"
	eviction.fails
}
