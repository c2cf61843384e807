apiVersion: sched-test/v1
kind: Scenario
description: 1.34 stores a distinctAttribute, and its allocator then fails on it.
kubernetes: "1.34"
nodes: {name: gpu, devices: {driver: gpu.example.com, attributes: {numa: 0}}}
pods: {name: infer, resourceClaims: [{name: card, resourceClaimTemplateName: apart}]}
expect: {pods: infer, pending: 1, because: empty constraint}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: apart}
spec:
  spec:
    devices:
      requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]
      constraints: [{distinctAttribute: gpu.example.com/numa}]
