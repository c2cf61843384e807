# METADATA
# title: Prometheus Operator
# description: >-
#   Follows makeStatefulSet in pkg/prometheus/server/statefulset.go and pkg/alertmanager/statefulset.go.
# custom:
#   kinds: [Prometheus.monitoring.coreos.com, Alertmanager.monitoring.coreos.com]
#   blind_to_names: true
package schedtest.expand.prometheus

import data.schedtest.std.objects as std
import input.object.metadata.name
import input.object.spec

app := "prometheus" if std.is("monitoring.coreos.com", "Prometheus")

app := "alertmanager" if std.is("monitoring.coreos.com", "Alertmanager")

base := concat("-", [app, name])

objects contains stateful_set(base, common_labels) if app == "alertmanager"

objects contains stateful_set(shard_name(shard), labels) if {
	app == "prometheus"
	some shard in numbers.range(0, max([1, object.get(spec, "shards", 1)]) - 1)
	labels := object.union(common_labels, {"operator.prometheus.io/name": name, shard_label: format_int(shard, 10)})
}

unsimulated contains "spec.paused is not simulated: the operator would leave its pods as they are" if spec.paused

unsimulated contains "the zone that spec.shardingStrategy gives each shard is not simulated" if {
	spec.shardingStrategy.mode == "Topology"
}

# The fields of the spec that are checked for typos. A count must be a number.
counts := {"replicas", "shards"}

fields := {
	"affinity", "priorityClassName", "resources", "topologySpreadConstraints", "containers", "initContainers",
	"nodeSelector", "storage", "thanos", "tolerations", "storage.volumeClaimTemplate", "thanos.resources",
}

shard_label := "operator.prometheus.io/shard"

shard_name(shard) := base if {
	shard == 0
} else := sprintf("%s-shard-%d", [base, shard])

common_labels := {
	"app.kubernetes.io/name": app,
	"app.kubernetes.io/instance": name,
	"app.kubernetes.io/managed-by": "prometheus-operator",
	app: name,
}

stateful_set(set_name, labels) := std.workload("StatefulSet", set_name, labels, std.merge([
	{"replicas": 1, "podManagementPolicy": "Parallel", "serviceName": concat("-", [app, "operated"])},
	object.filter(spec, {
		"replicas", "podManagementPolicy", "serviceName", "updateStrategy", "minReadySeconds",
		"persistentVolumeClaimRetentionPolicy",
	}),
	{"volumeClaimTemplates": claim_templates, "template": {"metadata": pod_metadata, "spec": pod_spec(labels)}},
]))

pod_metadata := std.merge([
	{"labels": {"app.kubernetes.io/version": trim_prefix(version, "v") | version := spec.version}},
	object.filter(object.get(spec, "podMetadata", {}), {"labels", "annotations"}),
])

pod_spec(labels) := object.union(
	object.filter(spec, {
		"affinity", "hostNetwork", "hostUsers", "nodeSelector", "priorityClassName", "schedulerName", "securityContext",
		"serviceAccountName", "terminationGracePeriodSeconds", "tolerations",
	}),
	{
		"initContainers": unmounted([reloader("init-config-reloader")], object.get(spec, "initContainers", [])),
		"containers": unmounted(containers, object.get(spec, "containers", [])),
		"volumes": array.concat(storage_volumes, object.get(spec, "volumes", [])),
		"topologySpreadConstraints": [spread(constraint, labels) | some constraint in spec.topologySpreadConstraints],
	},
)

# A patch may mount the operator's own volumes of configuration, which are left out here.
unmounted(own, patches) := [object.remove(patched, {"volumeMounts"}) |
	some patched in std.patch_containers(own, patches)
]

containers := array.concat(
	[
		object.union(container(app, image, resources), {"ports": array.concat(web_ports, mesh_ports)}),
		reloader("config-reloader"),
	],
	[container("thanos-sidecar", "thanos", object.get(thanos, "resources", {})) | thanos := spec.thanos],
)

image := object.get(spec, "image", concat(":", [app, object.get(spec, "version", "latest")]))

resources := object.union({"requests": {"memory": "200Mi" | app == "alertmanager"}}, object.get(spec, "resources", {}))

web_ports := [{"containerPort": {"prometheus": 9090, "alertmanager": 9093}[app]} | not spec.listenLocal]

mesh_ports := [{"containerPort": 9094, "protocol": protocol} | app == "alertmanager"; some protocol in ["TCP", "UDP"]]

# These amounts are the defaults of the operator's --config-reloader-* flags.
reloader(container_name) := container(container_name, "prometheus-config-reloader", {
	"requests": {"cpu": "10m", "memory": "50Mi"},
	"limits": {"cpu": "10m", "memory": "50Mi"},
})

container(container_name, its_image, its_resources) := {
	"name": container_name,
	"image": its_image,
	"resources": its_resources,
	"securityContext": {
		"allowPrivilegeEscalation": false,
		"readOnlyRootFilesystem": true,
		"capabilities": {"drop": ["ALL"]},
	},
}

# MakeK8sTopologySpreadConstraint in pkg/prometheus/common.go.
spread(constraint, labels) := std.merge([
	object.remove(constraint, {"additionalLabelSelectors"}),
	{"labelSelector": {"matchLabels": object.remove(labels, left_out)}},
]) if {
	left_out := {"OnResource": {shard_label}, "OnShard": set()}[constraint.additionalLabelSelectors]
} else := constraint

volume_name := concat("-", [base, "db"])

storage_volumes := [{"name": volume_name, "emptyDir": {}}] if {
	not spec.storage
} else := [{"name": volume_name, "emptyDir": source}] if {
	source := spec.storage.emptyDir
} else := [{"name": volume_name, "ephemeral": source}] if {
	source := spec.storage.ephemeral
} else := []

claim_templates := [std.merge([{"metadata": {"name": volume_name}, "spec": {"accessModes": ["ReadWriteOnce"]}}, written]) |
	storage_volumes == []
	written := object.filter(object.get(spec.storage, "volumeClaimTemplate", {}), {"metadata", "spec"})
]
