apiVersion: sched-test/v1
kind: Scenario
name: Karpenter packs pods onto the cheapest type, and replaces it once they need less
instanceTypes:
  - {name: small, cpu: 2, memory: 8Gi, price: 0.1, zones: [a]}
  - {name: large, cpu: 8, memory: 32Gi, price: 0.4, zones: [a]}
pods: {name: web, replicas: 6, requests: {cpu: 1, memory: 1Gi}}
expect: {pods: web, pending: 6}
steps:
  - wait: 2m
    expect: [{pods: web, running: 6}, {nodes: main, count: 1}, {cost: 0.4}]
  - scale: {deployment/web: 1}
  - wait: 5m
    expect: [{pods: web, running: 1, onlyOn: node.kubernetes.io/instance-type=small}, {cost: 0.1}]
  - scale: {deployment/web: 0}
  - wait: 1m
    expect: {nodes: main, count: 0}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: main}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: []
