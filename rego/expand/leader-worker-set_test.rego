package schedtest.expand.leader_worker_set_test

import data.schedtest.expand.leader_worker_set

template(name) := {"spec": {"containers": [{"name": name}]}}

made(annotations, replicas, group) := {o.metadata.name: o.spec | some o in objects} if {
	objects := leader_worker_set.objects with input.object as {
		"apiVersion": "leaderworkerset.x-k8s.io/v1", "kind": "LeaderWorkerSet",
		"metadata": {"name": "llm", "annotations": annotations},
		"spec": {"replicas": replicas, "leaderWorkerTemplate": object.union({"workerTemplate": template("worker")}, group)},
	}
}

test_a_set_of_workers_for_each_leader if {
	{name: set.replicas | some name, set in made({}, 2, {"size": 4})} == {"llm": 2, "llm-0": 3, "llm-1": 3}
}

test_leaders_alone if object.keys(made({}, 2, {})) == {"llm"}

test_no_groups if object.keys(made({}, 0, {"size": 4})) == {"llm"}

test_leader_template if {
	made({}, 1, {}).llm.template.spec.containers[0].name == "worker"
	made({}, 1, {"leaderTemplate": template("leader")}).llm.template.spec.containers[0].name == "leader"
}

test_exclusive_topology if {
	sets := made({"leaderworkerset.sigs.k8s.io/exclusive-topology": "rack"}, 2, {"size": 2})
	sets.llm.template.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].topologyKey == "rack"
	term := sets["llm-1"].template.spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0]
	term.labelSelector.matchLabels["apps.kubernetes.io/pod-index"] == "1"
}
