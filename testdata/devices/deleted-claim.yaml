apiVersion: sched-test/v1
kind: Scenario
description: A claim that is deleted while in use goes with its last pod, even if it is applied again meanwhile.
nodes: {name: gpu, devices: {driver: gpu.example.com}}
manifests: &claim
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: shared}
    spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]}}
pods: {name: infer, replicas: 1, resourceClaims: [{name: card, resourceClaimName: shared}]}
steps:
  - delete: resourceclaim/shared
    expect: {pods: infer, running: 1}
  - apply: *claim
  - scale: {deployment/infer: 2}
    expect: {pods: infer, running: 1, pending: 1, because: is being deleted}
