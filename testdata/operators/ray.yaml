apiVersion: sched-test/v1
kind: Scenario
name: Ray's workers take GPUs, and its autoscaler is not checked
nodes: {name: gpu, count: 2, resources: {nvidia.com/gpu: 1}}
expect:
  - {pods: ray.io/node-type=head, running: 1}
  - {pods: ray.io/group=gpu, running: 2, pending: 1}
  - {violation: unsimulated, count: 0}
steps:
  - patch: {raycluster/ml: {spec: {enableInTreeAutoscaling: true}}}
    expect: {violation: unsimulated, count: 1}
---
apiVersion: ray.io/v1
kind: RayCluster
metadata: {name: ml}
spec:
  headGroupSpec:
    template: {spec: {containers: [{name: ray, image: ray}]}}
  workerGroupSpecs:
    - groupName: gpu
      replicas: 3
      template: {spec: {containers: [{name: ray, image: ray, resources: {limits: {nvidia.com/gpu: 1}}}]}}
