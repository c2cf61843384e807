apiVersion: sched-test/v1
kind: Scenario
description: Before 1.36, a class cannot answer to an extended resource.
kubernetes: "1.35"
nodes:
  - {name: dra, devices: {driver: gpu.example.com, count: 2}}
  - {name: plugin, resources: {example.com/gpu: 1}}
  - {name: plain}
pods: {name: train, replicas: 4, limits: {example.com/gpu: 1}}
expect: {pods: train, running: 1, pending: 3, onlyOn: plugin, because: Insufficient example.com/gpu}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.example.com}
spec: {extendedResourceName: example.com/gpu}
