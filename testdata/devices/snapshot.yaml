apiVersion: sched-test/v1
kind: Scenario
description: A snapshot's pod holds its claim until it goes, and a node that is like another gets its slices.
cluster:
  - {apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}}
  - {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu.example.com}, spec: {}}
  - apiVersion: resource.k8s.io/v1beta2
    kind: ResourceSlice
    metadata: {name: n1-gpu}
    spec: {driver: gpu.example.com, nodeName: n1, pool: {name: n1, generation: 1, resourceSliceCount: 1}, devices: [{name: gpu-0}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: old}
    spec: {nodeName: n1, containers: [{name: main, image: app}], resourceClaims: [{name: card, resourceClaimTemplateName: one}]}
    status: {phase: Running, resourceClaimStatuses: [{name: card, resourceClaimName: old-card-x7k2p}]}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: old-card-x7k2p, ownerReferences: [{apiVersion: v1, kind: Pod, name: old, uid: u, controller: true}]}
    spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]}}
    status:
      allocation: {devices: {results: [{request: gpu, driver: gpu.example.com, pool: n1, device: gpu-0}]}}
      reservedFor: [{resource: pods, name: old, uid: u}]
pods: {name: new, replicas: 2, resourceClaims: [{name: card, resourceClaimTemplateName: one}]}
expect: {pods: new, pending: 2}
steps:
  - delete: pod/old
    expect: {pods: new, running: 1}
  - nodes: {name: n2, like: n1}
    expect: {pods: new, running: 2}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: one}
spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]}}}
