apiVersion: sched-test/v1
kind: Scenario
name: Karpenter spreads over zones, and launches nothing in one that is lost
instanceTypes: {name: small, cpu: 2, memory: 8Gi, price: 0.1, zones: [a, b, c]}
steps:
  - wait: 2m
    expect: {pods: web, running: 3, spread: {over: zone, maxPerDomain: 1}}
  - fail: {any: zone}
  - wait: 30m
    expect: {pods: web, running: 2, pending: 1}
  - recover: picked
  - wait: 5m
    expect: {pods: web, running: 3}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: main}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: []
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      topologySpreadConstraints:
        - {maxSkew: 1, minDomains: 3, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
      containers: [{name: main, image: "web:1", resources: {requests: {cpu: 1, memory: 1Gi}}}]
