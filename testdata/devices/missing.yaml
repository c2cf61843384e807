apiVersion: sched-test/v1
kind: Scenario
description: Each missing piece is named.
nodes: {name: a, devices: {driver: gpu.example.com}}
pods:
  - {name: no-template, resourceClaims: [{name: card, resourceClaimTemplateName: absent}]}
  - {name: no-claim, resourceClaims: [{name: card, resourceClaimName: absent}]}
  - {name: no-class, resourceClaims: [{name: card, resourceClaimTemplateName: other}]}
  - {name: no-attribute, resourceClaims: [{name: card, resourceClaimTemplateName: faulty}]}
expect:
  - {pods: no-template, pending: 1, because: 'resource claim template "absent"'}
  - {pods: no-claim, pending: 1, because: 'could not find ResourceClaim "default/absent"'}
  - {pods: no-class, pending: 1, because: device class tpu does not exist}
  - {pods: no-attribute, pending: 1, because: "no such key: model"}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: other}
spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: tpu}}]}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: faulty}
spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com, selectors: [{cel: {expression: 'device.attributes["gpu.example.com"].model == "a"'}}]}}]}}}
