package schedtest.expand.cloudnative_pg_test

import data.schedtest.expand.cloudnative_pg

made(spec) := {o.kind: o.spec | some o in objects} if {
	custom := {"apiVersion": "postgresql.cnpg.io/v1", "kind": "Cluster", "metadata": {"name": "db"}, "spec": spec}
	objects := cloudnative_pg.objects with input.object as custom
}

anti_affinity(affinity) := made({"affinity": affinity}).StatefulSet.template.spec.affinity.podAntiAffinity

test_one_instance_must_stay if made({}).PodDisruptionBudget.minAvailable == 1

test_one_of_several_may_go if {
	made({"instances": 2}).PodDisruptionBudget.minAvailable == 1
	made({"instances": 5}).PodDisruptionBudget.minAvailable == 4
}

test_no_budget if object.keys(made({"enablePDB": false})) == {"StatefulSet"}

test_maintenance if {
	object.keys(made({"nodeMaintenanceWindow": {"inProgress": true}})) == {"StatefulSet"}
	made({"instances": 3, "nodeMaintenanceWindow": {"inProgress": true}}).PodDisruptionBudget.minAvailable == 1
}

test_prefers_to_keep_apart if {
	anti_affinity({}).preferredDuringSchedulingIgnoredDuringExecution[0].podAffinityTerm.topologyKey == "kubernetes.io/hostname"
}

test_required_zones if {
	terms := anti_affinity({"podAntiAffinityType": "required", "topologyKey": "zone"})
	terms.requiredDuringSchedulingIgnoredDuringExecution[0].topologyKey == "zone"
	terms.preferredDuringSchedulingIgnoredDuringExecution == []
}

test_no_anti_affinity if anti_affinity({"enablePodAntiAffinity": false}).preferredDuringSchedulingIgnoredDuringExecution == []

test_claims if {
	claims := made({
		"storage": {"size": "5Gi", "storageClass": "ssd"},
		"walStorage": {"size": "1Gi"},
		"tablespaces": [{"name": "Old_Data", "storage": {"size": "1Gi"}}],
	}).StatefulSet.volumeClaimTemplates
	[claim.metadata.name | some claim in claims] == ["pgdata", "pg-wal", "tbs-old-data"]
	claims[0].spec == {"accessModes": ["ReadWriteOnce"], "storageClassName": "ssd", "resources": {"requests": {"storage": "5Gi"}}}
}

test_cluster_of_another_group if {
	other := {"apiVersion": "cluster.x-k8s.io/v1", "kind": "Cluster", "metadata": {"name": "a"}, "spec": {}}
	cloudnative_pg.objects == set() with input.object as other
}
