# METADATA
# title: An HPA's maximum does not fit
# description: >-
#   At peak load the HPA or the ScaledJob asks for pods that stay Pending or are refused.
# custom:
#   fix: >-
#     add nodes or quota, let the pool grow further, lower the requests, or lower the maximum
#   for_each: [hpa, workload]
#   needs: [hpa.target, workload.max_jobs]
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

warn contains {"msg": msg, "field": "spec.maxReplicaCount", "why": max_replicas.why} if {
	probes.advisable
	most := input.workload.max_jobs
	max_replicas.fails
	msg := sprintf("its maximum of %d Jobs does not fit", [most])
}

# An HPA leaves a target at zero alone, but KEDA wakes it.
can_scale_up if hpa.target.replicas > 0

can_scale_up if hpa.labels["app.kubernetes.io/managed-by"] == "keda-operator"
