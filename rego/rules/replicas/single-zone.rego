# METADATA
# title: All replicas run in one zone
# description: >-
#   The cluster has other zones, yet an outage of this one takes every replica down.
# custom:
#   fix: >-
#     add a topology spread constraint over topology.kubernetes.io/zone
#   for_each: workload
#   needs: workload.only_zone
#   blind_to_names: true
package schedtest.rules.single_zone

import input.workload

warn contains {"msg": msg, "field": "spec.replicas"} if {
	workload.scalable
	workload.replicas > 1
	workload.running > 1
	workload.other_zone_open
	msg := sprintf("all %d replicas run in the zone %s", [workload.running, workload.only_zone])
}
