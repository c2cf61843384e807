apiVersion: sched-test/v1
kind: Scenario
description: A quota on an extended resource also counts claims for its class. That is not simulated, so it is reported.
nodes: {name: gpu, devices: {driver: gpu.example.com, count: 4}}
manifests:
  - {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu.example.com}, spec: {extendedResourceName: example.com/gpu}}
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: named}, spec: {hard: {requests.example.com/gpu: 1}}}
expect: {violation: unsimulated, count: 0}
steps:
  - apply:
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaimTemplate
      metadata: {name: one}
      spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]}}}
    expect: {violation: unsimulated, count: 1}
  - apply: {apiVersion: v1, kind: ResourceQuota, metadata: {name: implicit}, spec: {hard: {requests.deviceclass.resource.kubernetes.io/gpu.example.com: 1}}}
    expect: {violation: unsimulated, count: 2}
