package schedtest.expand.broker

import data.schedtest.std.objects as std

objects contains std.not_replicas(std.workload("StatefulSet", name, {"broker": name}, std.merge([
	{"replicas": 1},
	{"replicas": input.object.spec.size, "template": {"spec": {"containers": containers}}},
]))) if {
	std.is("queues.example.com", "Broker")
	name := input.object.metadata.name
	containers := std.patch_containers([{"name": "main", "image": "broker"}], [{"name": "main", "resources": input.object.spec.resources}])
}
