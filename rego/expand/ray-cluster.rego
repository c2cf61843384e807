# METADATA
# title: KubeRay
# description: >-
#   Follows common/pod.go and GetWorkerGroupDesiredReplicas in ray-operator/controllers/ray. The operator runs
#   the pods itself. A ReplicaSet stands in for each group: it, too, leaves old pods alone when its template changes.
# custom:
#   kinds: [RayCluster.ray.io]
#   blind_to_names: true
package schedtest.expand.ray_cluster

import data.schedtest.std.objects as std
import input.object.metadata.name
import input.object.spec

applies if {
	std.is("ray.io", "RayCluster")
	spec.headGroupSpec.template.spec.containers[0]
}

objects contains group(concat("-", [name, "head"]), "head", "headgroup", 1, spec.headGroupSpec, added) if {
	applies
	added := {"containers": array.concat(spec.headGroupSpec.template.spec.containers, autoscalers)}
}

objects contains group(set_name, "worker", workers.groupName, pods(workers), workers, added) if {
	applies
	some workers in spec.workerGroupSpecs
	set_name := lower(concat("-", [name, workers.groupName, "worker"]))
	wait := helper("wait-gcs-ready", workers, {"cpu": "200m", "memory": "256Mi"})
	added := {"initContainers": array.concat(object.get(workers.template.spec, "initContainers", []), [wait])}
}

unsimulated contains "Ray's autoscaler is not simulated: each worker group stays at its replicas" if {
	spec.enableInTreeAutoscaling
}

unsimulated contains sprintf("spec.workerGroupSpecs[%d] is not simulated: it lacks a groupName or a container", [i]) if {
	some i, workers in spec.workerGroupSpecs
	not complete(workers)
}

unsimulated contains "its gang scheduling or queue is not simulated" if {
	some key in ["ray.io/scheduler-name", "ray.io/gang-scheduling-enabled", "kueue.x-k8s.io/queue-name"]
	input.object.metadata.labels[key]
}

# The fields of the spec that are checked for typos. A count must be a number.
counts := {
	"workerGroupSpecs.replicas", "workerGroupSpecs.minReplicas", "workerGroupSpecs.maxReplicas",
	"workerGroupSpecs.numOfHosts",
}

fields := {"enableInTreeAutoscaling", "workerGroupSpecs"}

complete(workers) if {
	workers.groupName
	workers.template.spec.containers[0]
}

pods(workers) := 0 if {
	workers.suspend
} else := replicas * object.get(workers, "numOfHosts", 1) if {
	least := object.get(workers, "minReplicas", 0)
	replicas := max([least, min([object.get(workers, "replicas", 0), object.get(workers, "maxReplicas", 2147483647)])])
}

group(set_name, node_type, group_name, replicas, written, added) := std.not_replicas(std.workload(
	controller.kind,
	set_name,
	{"ray.io/cluster": name, "ray.io/node-type": node_type, "ray.io/group": group_name},
	std.merge([
		controller.spec,
		{"replicas": unless_suspended(replicas), "template": {"metadata": {"labels": {
			"ray.io/is-ray-node": "yes",
			"app.kubernetes.io/name": "kuberay",
			"app.kubernetes.io/created-by": "kuberay-operator",
		}}}},
		{"template": written.template},
		{"template": {"metadata": {"labels": object.get(written, "labels", {})}, "spec": added}},
		# A pod that ends is replaced, whatever its own policy.
		{"template": {"spec": {"restartPolicy": "Always"}}},
	]),
))

controller := {"kind": "Deployment", "spec": {"strategy": {"type": "Recreate"}}} if {
	spec.upgradeStrategy.type == "Recreate"
} else := {"kind": "ReplicaSet", "spec": {}}

unless_suspended(replicas) := 0 if {
	spec.suspend
} else := replicas

# An option replaces the whole of a field.
autoscalers := [object.union(object.remove(own, options), options) |
	spec.enableInTreeAutoscaling
	own := helper("autoscaler", spec.headGroupSpec, {"cpu": "500m", "memory": "512Mi"})
	options := object.filter(object.get(spec, "autoscalerOptions", {}), {"resources", "securityContext"})
]

helper(container_name, written, amounts) := object.union(
	object.filter(written.template.spec.containers[0], {"image", "securityContext"}),
	{"name": container_name, "resources": {"requests": amounts, "limits": amounts}},
)
