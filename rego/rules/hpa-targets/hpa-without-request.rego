# METADATA
# title: An HPA has no request to measure against
# description: >-
#   Utilization is usage divided by the request. If one container has none, the HPA never scales on that metric.
# custom:
#   fix: >-
#     give every container, sidecars included, a request for that resource, or use an AverageValue target
#   for_each: hpa
#   blind_to_names: true
package schedtest.rules.hpa_without_request

import data.schedtest.std.hpas
import input.hpa

warn contains {"msg": msg} if {
	some metric in hpas.resource_metrics(hpa.spec.metrics)
	metric.target.averageUtilization
	some container in hpa.target.containers
	not metric.name in container.requested
	measured(metric, container)
	msg := sprintf("targets %s utilization, but the container %s requests no %[1]s", [metric.name, container.name])
}

measured(metric, container) if metric.container == container.name

# A request of the whole pod stands for those of its containers.
measured(metric, _) if {
	not metric.container
	not metric.name in hpa.target.pod_requested
}
