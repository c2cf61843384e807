# METADATA
# title: CloudNativePG
# description: >-
#   Follows pkg/specs/pods.go and reconcilePodDisruptionBudget in internal/controller/cluster_create.go. The
#   operator runs the pods itself. A StatefulSet stands in for it, and gives them the same names.
# custom:
#   kinds: [Cluster.postgresql.cnpg.io]
#   blind_to_names: true
package schedtest.expand.cloudnative_pg

import data.schedtest.std.objects as std
import input.object.metadata.name
import input.object.spec

applies if std.is("postgresql.cnpg.io", "Cluster")

objects contains std.workload("StatefulSet", name, selector, {
	"replicas": running,
	"ordinals": {"start": 1},
	"serviceName": concat("-", [name, "any"]),
	"volumeClaimTemplates": claim_templates,
	"template": {"metadata": pod_metadata, "spec": pod_spec},
}) if {
	applies
}

# The operator keeps one budget for the primary and one for the replicas, and moves the primary off a
# cordoned node. Together they allow what this one does.
objects contains {
	"apiVersion": "policy/v1",
	"kind": "PodDisruptionBudget",
	"metadata": {"name": name},
	"spec": {"minAvailable": must_stay, "selector": {"matchLabels": selector}},
} if {
	applies
	not spec.enablePDB == false
	must_stay > 0
}

unsimulated contains "the sidecars that spec.plugins add are not simulated" if count(spec.plugins) > 0

unsimulated contains "the annotation cnpg.io/podPatch is not simulated" if {
	input.object.metadata.annotations["cnpg.io/podPatch"]
}

# The fields of the spec that are checked for typos. A count must be a number.
counts := {"instances"}

fields := {
	"affinity", "priorityClassName", "resources", "topologySpreadConstraints", "storage", "tablespaces",
	"walStorage", "storage.size", "storage.storageClass", "affinity.nodeAffinity", "affinity.nodeSelector",
	"affinity.podAntiAffinityType", "affinity.tolerations", "affinity.topologyKey",
	"affinity.additionalPodAffinity", "affinity.additionalPodAntiAffinity", "affinity.enablePodAntiAffinity",
}

instances := object.get(spec, "instances", 1)

running := 0 if {
	input.object.metadata.annotations["cnpg.io/hibernation"] == "on"
} else := instances

must_stay := min([1, instances - 1]) if {
	spec.nodeMaintenanceWindow.inProgress
	not spec.nodeMaintenanceWindow.reusePVC == false
} else := max([1, instances - 1])

selector := {"cnpg.io/cluster": name, "cnpg.io/podRole": "instance"}

pod_metadata := std.merge([
	object.filter(object.get(spec, "inheritedMetadata", {}), {"labels", "annotations"}),
	{"labels": {
		"app.kubernetes.io/name": "postgresql",
		"app.kubernetes.io/instance": name,
		"app.kubernetes.io/component": "database",
		"app.kubernetes.io/managed-by": "cloudnative-pg",
	}},
])

placement := object.get(spec, "affinity", {})

seccomp := object.get(spec, "seccompProfile", {"type": "RuntimeDefault"})

pod_spec := std.merge([
	object.filter(spec, {"priorityClassName", "schedulerName", "serviceAccountName", "topologySpreadConstraints"}),
	object.filter(placement, {"nodeSelector", "tolerations"}),
	{
		"affinity": affinity,
		"initContainers": [container("bootstrap-controller")],
		"containers": [container("postgres")],
		"volumes": [{"name": "scratch-data", "ephemeral": source} | source := spec.ephemeralVolumeSource],
		"securityContext": {"runAsNonRoot": true, "seccompProfile": seccomp},
	},
	{"securityContext": object.get(spec, "podSecurityContext", {})},
])

container(container_name) := {
	"name": container_name,
	"image": object.get(spec, "imageName", "postgresql"),
	"resources": object.get(spec, "resources", {}),
	"securityContext": object.union(
		{"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]}},
		object.get(spec, "securityContext", {}),
	),
}

affinity := std.merge([
	object.filter(placement, {"nodeAffinity"}),
	{"podAffinity": written | written := placement.additionalPodAffinity},
	{"podAntiAffinity": {
		required: array.concat([apart | anti_affinity == "required"], additional(required)),
		preferred: array.concat([{"weight": 100, "podAffinityTerm": apart} | anti_affinity == "preferred"], additional(preferred)),
	}},
])

required := "requiredDuringSchedulingIgnoredDuringExecution"

preferred := "preferredDuringSchedulingIgnoredDuringExecution"

additional(terms) := object.get(placement, ["additionalPodAntiAffinity", terms], [])

anti_affinity := "none" if {
	placement.enablePodAntiAffinity == false
} else := written_or(placement, "podAntiAffinityType", "preferred")

apart := {
	"labelSelector": {"matchLabels": selector},
	"topologyKey": written_or(placement, "topologyKey", "kubernetes.io/hostname"),
}

written_or(fields, key, fallback) := fields[key] if {
	fields[key] != ""
} else := fallback

# These have the names of the real pods' volumes, by which a snapshot's disks are handed over.
claim_templates := array.flatten([
	[claim("pgdata", object.get(spec, "storage", {}))],
	[claim("pg-wal", storage) | storage := spec.walStorage],
	[claim(tablespace_volume(tablespace.name), tablespace.storage) | some tablespace in spec.tablespaces],
])

tablespace_volume(tablespace) := concat("-", ["tbs", lower(regex.replace(trim_left(tablespace, "_"), `[_$]`, "-"))])

# Build in pkg/reconciler/persistentvolumeclaim/build.go.
claim(volume, storage) := {"metadata": {"name": volume}, "spec": std.merge([
	{"accessModes": ["ReadWriteOnce"]},
	object.get(storage, "pvcTemplate", {}),
	{"storageClassName": class | class := storage.storageClass},
	{"resources": {"requests": {"storage": size}} | size := storage.size},
])}
