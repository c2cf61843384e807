# METADATA
# title: An HPA scales on memory alone
# description: >-
#   Most programs keep their memory when load falls or replicas are added, so the HPA scales up and never down.
# custom:
#   fix: >-
#     scale on CPU, or on a metric of the load itself
#   for_each: hpa
#   blind_to_names: true
package schedtest.rules.hpa_memory_only

import data.schedtest.std.hpas
import input.hpa

warn contains {"msg": "memory is its only metric"} if {
	on_memory := [metric | some metric in hpas.resource_metrics(hpa.spec.metrics); metric.name == "memory"]
	count(on_memory) == count(hpa.spec.metrics)
	count(on_memory) > 0
}
