# METADATA
# title: An HPA's maximum does not fit
# description: >-
#   At peak load the HPA asks for replicas that stay Pending or are refused.
# custom:
#   fix: >-
#     add nodes or quota, lower the requests, or lower maxReplicas
#   for_each: hpa
#   blind_to_names: true
package schedtest.rules.hpa_max_does_not_fit

import data.schedtest.std.probes
import input.hpa
import input.what_if.max_replicas

warn contains {"msg": msg, "field": "spec.maxReplicas", "why": max_replicas.why} if {
	probes.advisable
	can_scale_up
	hpa.target.replicas <= hpa.spec.maxReplicas
	max_replicas.fails
	msg := sprintf("its maximum of %d replicas does not fit", [hpa.spec.maxReplicas])
}

# An HPA leaves a target at zero alone, but KEDA wakes it.
can_scale_up if hpa.target.replicas > 0

can_scale_up if hpa.labels["app.kubernetes.io/managed-by"] == "keda-operator"
