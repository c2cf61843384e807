# METADATA
# title: A container requests no CPU or no memory
# description: >-
#   The scheduler books nothing for it, so nodes are overfilled, and its pod is among the first that the kubelet
#   evicts.
# custom:
#   fix: >-
#     set resources.requests for cpu and memory, or add a LimitRange with defaults
#   for_each: workload
#   needs: workload.pods
#   blind_to_names: true
package schedtest.rules.missing_requests

import input.workload

warn contains {"msg": msg, "field": concat(".", [workload.spec_path, "containers"])} if {
	workload.pods > 0
	some missing, names in lacking
	not hook
	msg := sprintf("%srequests no %s", [subject(names), concat(" and no ", missing)])
}

# A hook runs once, and briefly.
hook if workload.annotations["helm.sh/hook"]

hook if workload.annotations["argocd.argoproj.io/hook"]

lacking[missing] contains container.name if {
	some container in workload.containers
	missing := {"cpu", "memory"} - {name | some name in array.concat(container.requested, workload.pod_requested)}
	count(missing) > 0
}

subject(names) := "" if {
	count(names) == count(workload.containers)
} else := sprintf("the container %s ", [concat(", ", names)])
