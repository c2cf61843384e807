apiVersion: sched-test/v1
kind: Scenario
name: an empty node outlasts consolidateAfter, and a budget's working hours
instanceTypes:
  - {name: small, cpu: 2, memory: 8Gi, price: 0.1, zones: [a]}
  - {name: large, cpu: 8, memory: 32Gi, price: 0.4, zones: [a]}
clock: 2026-01-05T08:55:00Z
pods: {name: web, replicas: 1, requests: {cpu: 1}}
steps:
  - wait: 2m
  - scale: {deployment/web: 0}
  - wait: 1m
    expect: {nodes: main, count: 1}
  - wait: 8h
    expect: {nodes: main, count: 1}
  - wait: 3m
    expect: {nodes: main, count: 0}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: main}
spec:
  disruption:
    consolidationPolicy: WhenEmpty
    consolidateAfter: 10m
    budgets: [{nodes: "0", schedule: 0 9 * * mon-fri, duration: 8h}]
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: []
