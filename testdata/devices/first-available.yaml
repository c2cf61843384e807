apiVersion: sched-test/v1
kind: Scenario
description: The first alternative that some node can serve wins.
nodes:
  - {name: a-small, devices: {driver: gpu.example.com, count: 2, attributes: {model: t4}}}
  - {name: b-large, devices: {driver: gpu.example.com, attributes: {model: h100, nvlink: true, generation: 9, cuda: {version: 12.4.0}}}}
pods: {name: first, resourceClaims: [{name: card, resourceClaimTemplateName: one}]}
expect: {pods: first, onlyOn: b-large}
steps:
  - pods: {name: more, replicas: 2, resourceClaims: [{name: card, resourceClaimTemplateName: one}]}
    expect: {pods: more, running: 1, pending: 1, onlyOn: a-small}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: one}
spec:
  spec:
    devices:
      requests:
        - name: gpu
          firstAvailable:
            - name: large
              deviceClassName: gpu.example.com
              selectors:
                - cel:
                    expression: >-
                      cel.bind(a, device.attributes["gpu.example.com"],
                      a.model == "h100" && a.nvlink && a.generation > 8 && a.cuda.isGreaterThan(semver("12.0.0")))
            - {name: two-small, deviceClassName: gpu.example.com, count: 2}
