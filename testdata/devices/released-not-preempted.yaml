apiVersion: sched-test/v1
kind: Scenario
description: A pod's devices are free again once it is gone, and none is preempted for.
nodes: {name: gpu, count: 2, devices: {driver: gpu.example.com, count: 2}}
pods: {name: batch, replicas: 4, resourceClaims: [{name: card, resourceClaimTemplateName: one}]}
manifests: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 100}
expect: {pods: batch, running: 4}
steps:
  - pods: {name: urgent, priorityClassName: high, resourceClaims: [{name: card, resourceClaimTemplateName: one}]}
    expect:
      - {pods: urgent, pending: 1, because: cannot allocate all claims}
      - {pods: batch, running: 4, preempted: 0}
  - scale: {batch: 3}
    expect: {pods: urgent, running: 1}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: one}
spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]}}}
