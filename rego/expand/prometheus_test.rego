package schedtest.expand.prometheus_test

import data.schedtest.expand.prometheus

made(kind, spec) := {set.metadata.name: set.spec | some set in objects} if {
	custom := {"apiVersion": "monitoring.coreos.com/v1", "kind": kind, "metadata": {"name": "k8s"}, "spec": spec}
	objects := prometheus.objects with input.object as custom
}

test_defaults if {
	set := made("Prometheus", {})["prometheus-k8s"]
	set.replicas == 1
	set.podManagementPolicy == "Parallel"
	set.volumeClaimTemplates == []
	set.template.metadata.labels["app.kubernetes.io/name"] == "prometheus"
	[c.name | some c in set.template.spec.containers] == ["prometheus", "config-reloader"]
}

test_a_set_for_each_shard if object.keys(made("Prometheus", {"shards": 2})) == {"prometheus-k8s", "prometheus-k8s-shard-1"}

test_sidecars if {
	spec := {"thanos": {}, "containers": [{"name": "config-reloader", "resources": {"requests": {"cpu": "5m"}}}]}
	containers := made("Prometheus", spec)["prometheus-k8s"].template.spec.containers
	containers[1].resources.requests == {"cpu": "5m", "memory": "50Mi"}
	containers[2].name == "thanos-sidecar"
}

test_storage if {
	spec := {"storage": {"volumeClaimTemplate": {"spec": {"storageClassName": "ssd"}}}}
	made("Prometheus", spec)["prometheus-k8s"].volumeClaimTemplates == [{
		"metadata": {"name": "prometheus-k8s-db"},
		"spec": {"accessModes": ["ReadWriteOnce"], "storageClassName": "ssd"},
	}]
}

test_spread_over_all_shards if {
	spec := {"topologySpreadConstraints": [{"maxSkew": 1, "additionalLabelSelectors": "OnResource"}]}
	labels := made("Prometheus", spec)["prometheus-k8s"].template.spec.topologySpreadConstraints[0].labelSelector.matchLabels
	labels.prometheus == "k8s"
	not labels["operator.prometheus.io/shard"]
}

test_alertmanager_requests_memory if {
	made("Alertmanager", {})["alertmanager-k8s"].template.spec.containers[0].resources == {"requests": {"memory": "200Mi"}}
}

test_other_kind if made("ServiceMonitor", {}) == {}
