package schedtest.expand.ray_cluster_test

import data.schedtest.expand.ray_cluster

template := {"spec": {"containers": [{"name": "ray", "image": "ray"}]}}

custom(more, group) := {
	"apiVersion": "ray.io/v1", "kind": "RayCluster", "metadata": {"name": "ml"},
	"spec": object.union(more, {
		"headGroupSpec": {"template": template},
		"workerGroupSpecs": [object.union({"groupName": "gpu", "template": template}, group)],
	}),
}

made(more, group) := {o.metadata.name: o | some o in objects} if {
	objects := ray_cluster.objects with input.object as custom(more, group)
}

workers(group) := made({}, group)["ml-gpu-worker"].spec

test_replicas_stay_within_their_bounds if {
	workers({"replicas": 2}).replicas == 2
	workers({"minReplicas": 3}).replicas == 3
	workers({"replicas": 9, "maxReplicas": 4, "numOfHosts": 2}).replicas == 8
	workers({"replicas": 2, "suspend": true}).replicas == 0
}

test_workers_wait_for_the_head if workers({}).template.spec.initContainers[0].resources.requests.cpu == "200m"

test_suspended if made({"suspend": true}, {})["ml-head"].spec.replicas == 0

test_recreate if made({"upgradeStrategy": {"type": "Recreate"}}, {})["ml-head"].kind == "Deployment"

test_autoscaler if {
	more := {"enableInTreeAutoscaling": true, "autoscalerOptions": {"resources": {"requests": {"cpu": 2}}}}
	made(more, {})["ml-head"].spec.template.spec.containers[1].resources == {"requests": {"cpu": 2}}
	count(ray_cluster.unsimulated) == 1 with input.object as custom(more, {})
}

test_other_kind if ray_cluster.objects == set() with input.object as object.union(custom({}, {}), {"kind": "RayJob"})
