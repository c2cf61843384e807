apiVersion: sched-test/v1
kind: Scenario
name: claims take the devices of the short form
kubernetes: "1.34"
golden: true
nodes:
  - {name: small, price: 0.5, devices: {driver: gpu.example.com, capacity: {memory: 16Gi}}}
  - name: large
    price: 2
    devices:
      - {driver: gpu.example.com, name: card, count: 2, capacity: {memory: 80Gi}, attributes: {model: h, cores: 9, linked: true, firmware: {version: 8.0.0}}}
pods: {name: infer, replicas: 3, requests: {cpu: 1, memory: 1Gi}, resourceClaims: [{name: card, resourceClaimTemplateName: big}]}
expect:
  - {pods: infer, running: 2, onlyOn: large, pending: 1}
  - {cost: "<=2.5", name: the bill}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: big}
spec:
  spec:
    devices:
      requests:
        - name: gpu
          exactly:
            deviceClassName: gpu.example.com
            selectors:
              - cel: {expression: 'device.capacity["gpu.example.com"].memory.compareTo(quantity("40Gi")) >= 0'}
              - cel: {expression: 'cel.bind(a, device.attributes["gpu.example.com"], a.model == "h" && a.cores == 9 && a.linked && a.firmware.major() == 8)'}
