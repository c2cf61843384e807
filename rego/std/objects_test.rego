package schedtest.std.objects_test

import data.schedtest.std.objects

test_is if objects.is("ray.io", "RayCluster") with input.object as {"apiVersion": "ray.io/v1", "kind": "RayCluster"}

test_kind_of_another_group if {
	not objects.is("ray.io", "Cluster") with input.object as {"apiVersion": "ray.io.example.com/v1", "kind": "Cluster"}
}

test_patch_containers if {
	patched := objects.patch_containers([{"name": "a", "image": "i"}], [{"name": "b"}, {"name": "a", "tty": true}])
	patched == [{"name": "a", "image": "i", "tty": true}, {"name": "b"}]
}

test_workload if {
	made := objects.workload("ReplicaSet", "web", {"app": "web"}, {"template": {"metadata": {"labels": {"tier": "a"}}}})
	made.spec.selector.matchLabels == {"app": "web"}
	made.spec.template.metadata.labels == {"app": "web", "tier": "a"}
}
