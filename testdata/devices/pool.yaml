apiVersion: sched-test/v1
kind: Scenario
description: A pool's new nodes have its devices, and it adds as many as the claims need.
nodes: {name: gpu, devices: {driver: gpu.example.com, count: 2}, autoscale: {max: 5}}
pods: {name: train, replicas: 5, resourceClaims: [{name: card, resourceClaimTemplateName: one}]}
steps:
  - wait: 90s
    expect: [{pods: train, running: 5}, {nodes: gpu, count: 3}]
  - replace: gpu
    expect: {pods: train, running: 5}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: one}
spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]}}}
