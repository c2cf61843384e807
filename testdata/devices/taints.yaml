apiVersion: sched-test/v1
kind: Scenario
description: A NoExecute rule evicts at once, or when the toleration ends, and keeps new pods off.
nodes: {name: a, devices: {driver: gpu.example.com, count: 2}}
pods:
  - {name: strict, replicas: 1, resourceClaims: [{name: card, resourceClaimTemplateName: one}]}
  - {name: patient, resourceClaims: [{name: card, resourceClaimTemplateName: tolerant}]}
steps:
  - wait: 10m
  - apply:
      apiVersion: resource.k8s.io/v1
      kind: DeviceTaintRule
      metadata: {name: overheated}
      spec: {deviceSelector: {pool: a}, taint: {key: hot, effect: NoExecute}}
    expect:
      - {pods: strict, evicted: 1, pending: 1}
      - {pods: patient, running: 1}
  - wait: 59s
    expect: {pods: patient, running: 1}
  - wait: 1s
    expect: {pods: patient, total: 0}
  - delete: devicetaintrule/overheated
    expect: {pods: strict, running: 1}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: one}
spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: tolerant}
spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com, tolerations: [{key: hot, operator: Exists, effect: NoExecute, tolerationSeconds: 60}]}}]}}}
