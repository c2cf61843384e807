apiVersion: sched-test/v1
kind: Scenario
description: Pods that share a claim share its node, and the last one frees it, even if it was deleted meanwhile.
nodes: {name: gpu, count: 2, devices: {driver: gpu.example.com}}
pods: {name: pair, replicas: 2, resourceClaims: [{name: card, resourceClaimName: shared}]}
manifests: &claim
  apiVersion: resource.k8s.io/v1
  kind: ResourceClaim
  metadata: {name: shared}
  spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]}}
expect: {pods: pair, running: 2, near: {pods: pair, over: node}}
steps:
  - apply: *claim
  - pods: {name: others, replicas: 2, resourceClaims: [{name: card, resourceClaimTemplateName: one}]}
    expect: {pods: others, running: 1, pending: 1}
  - scale: {pair: 1}
  - delete: resourceclaim/shared
    expect: {pods: others, running: 1}
  - scale: {pair: 0}
    expect: {pods: others, running: 2}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: one}
spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]}}}
