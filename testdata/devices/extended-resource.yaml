apiVersion: sched-test/v1
kind: Scenario
description: From 1.36, devices serve a plain request on a node that advertises none.
kubernetes: "1.36"
nodes:
  - {name: dra, devices: {driver: gpu.example.com, count: 2}}
  - {name: plugin, resources: {example.com/gpu: 1}}
  - {name: plain}
pods: {name: train, replicas: 4, limits: {example.com/gpu: 1}}
expect: {pods: train, running: 3, pending: 1, neverOn: plain}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.example.com}
spec: {extendedResourceName: example.com/gpu}
