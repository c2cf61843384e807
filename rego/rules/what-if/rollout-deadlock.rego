# METADATA
# title: The next rollout would never finish
# description: >-
#   A rolling update starts a new pod before it may stop an old one, and there is no place for that pod.
# custom:
#   fix: >-
#     let an old pod go first (maxUnavailable: 1, or Recreate for a ReadWriteOnce disk), or leave room for the new ones
#   for_each: workload
#   needs: workload.rolling_update
#   blind_to_names: true
package schedtest.rules.rollout_deadlock

import data.schedtest.std.probes
import input.what_if.rollout
import input.workload

warn contains {"msg": "its next rollout would never finish", "field": "spec.strategy", "why": rollout.why} if {
	probes.advisable
	workload.rolling_update.max_unavailable == 0

	# Pods that it lacks already are reported elsewhere.
	workload.running > 0
	workload.running == workload.pods
	workload.running == workload.replicas
	rollout.fails
}
