# METADATA
# title: LeaderWorkerSet
# description: >-
#   Follows constructLeaderStatefulSetApplyConfiguration and constructWorkerStatefulSetApplyConfiguration in
#   pkg/controllers: one StatefulSet of leaders, and one of workers for each leader.
# custom:
#   kinds: [LeaderWorkerSet.leaderworkerset.x-k8s.io]
#   blind_to_names: true
package schedtest.expand.leader_worker_set

import data.schedtest.std.objects as std
import input.object.metadata.name
import input.object.spec
import input.object.spec.leaderWorkerTemplate as group

applies if {
	std.is("leaderworkerset.x-k8s.io", "LeaderWorkerSet")
	group.workerTemplate
}

objects contains stateful_set(name, leader_labels, leader_template, {
	"replicas": groups,
	"updateStrategy": {"type": "RollingUpdate", "rollingUpdate": object.filter(rolling, {"partition"})},
}) if {
	applies
}

objects contains std.not_replicas(stateful_set(set_name, labels, worker_template(index), more)) if {
	applies
	groups > 0
	size > 1
	some i in numbers.range(0, groups - 1)
	index := format_int(i, 10)
	set_name := concat("-", [name, index])
	labels := {label("name"): name, label("group-index"): index}
	more := {"replicas": size - 1, "ordinals": {"start": 1}}
}

unsimulated contains "the exclusive placement of its subgroups is not simulated" if {
	input.object.metadata.annotations[label("subgroup-exclusive-topology")]
}

unsimulated contains "the extra groups that maxSurge starts during a rollout are not simulated" if {
	not rolling.maxSurge in {0, "0%"}
}

unsimulated contains "its queue (kueue.x-k8s.io/queue-name) is not simulated" if {
	input.object.metadata.labels["kueue.x-k8s.io/queue-name"]
}

# The fields of the spec that are checked for typos. A count must be a number.
counts := {"replicas", "leaderWorkerTemplate.size"}

fields := {"leaderWorkerTemplate.leaderTemplate", "leaderWorkerTemplate.volumeClaimTemplates", "rolloutStrategy"}

groups := object.get(spec, "replicas", 1)

size := object.get(group, "size", 1)

rolling := object.union({"maxSurge": 0}, object.get(spec, ["rolloutStrategy", "rollingUpdateConfiguration"], {}))

label(key) := concat("/", ["leaderworkerset.sigs.k8s.io", key])

leader_labels := {label("name"): name, label("worker-index"): "0"}

stateful_set(set_name, labels, template, more) := std.workload("StatefulSet", set_name, labels, std.merge([
	object.filter(group, {"volumeClaimTemplates", "persistentVolumeClaimRetentionPolicy"}),
	{"serviceName": name, "podManagementPolicy": "Parallel", "template": template},
	more,
]))

# With an exclusive topology each group has a domain to itself: leaders keep apart, and workers join theirs.
exclusive := input.object.metadata.annotations[label("exclusive-topology")]

leader_template := with_term(
	object.get(group, "leaderTemplate", group.workerTemplate),
	"podAntiAffinity",
	{label("worker-index"): "0"},
)

worker_template(index) := with_term(
	group.workerTemplate,
	"podAffinity",
	object.union(leader_labels, {"apps.kubernetes.io/pod-index": index}),
)

required := "requiredDuringSchedulingIgnoredDuringExecution"

with_term(template, kind, labels) := std.merge([template, {"spec": {"affinity": {kind: {required: terms}}}}]) if {
	term := {"topologyKey": exclusive, "labelSelector": {"matchLabels": labels}}
	terms := array.concat(object.get(template, ["spec", "affinity", kind, required], []), [term])
} else := template
