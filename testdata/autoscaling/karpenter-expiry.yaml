apiVersion: sched-test/v1
kind: Scenario
name: an expired node is drained whatever the budgets say, and a PodDisruptionBudget holds it only for the grace period
instanceTypes:
  - {name: small, cpu: 2, memory: 8Gi, price: 0.1, zones: [a]}
  - {name: large, cpu: 8, memory: 32Gi, price: 0.4, zones: [a]}
pods: {name: db, replicas: 1, requests: {cpu: 1}}
steps:
  - wait: 80m
    expect: {pods: db, running: 1, onlyOn: main-0}
  - wait: 15m
    expect: [{pods: db, running: 1, evicted: 1}, {nodes: main-0, count: 0}]
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: main}
spec:
  disruption: {consolidateAfter: 0s, budgets: [{nodes: "0"}]}
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: []
      expireAfter: 1h
      terminationGracePeriod: 30m
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: db}
spec: {minAvailable: 1, selector: {matchLabels: {app: db}}}
