apiVersion: sched-test/v1
kind: Scenario
name: a changed NodePool replaces its nodes, but for one that a pod protects
instanceTypes:
  - {name: small, cpu: 2, memory: 8Gi, price: 0.1, zones: [a]}
  - {name: large, cpu: 8, memory: 32Gi, price: 0.4, zones: [a]}
pods:
  - {name: web, replicas: 1, requests: {cpu: 1500m}}
  - {name: job, replicas: 0, requests: {cpu: 1500m}, annotations: {karpenter.sh/do-not-disrupt: 1h}}
steps:
  - wait: 2m
  - scale: {deployment/job: 1}
  - wait: 2m
  - patch: {nodepool/main: {spec: {template: {metadata: {labels: {version: two}}}}}}
  - wait: 10m
    expect: [{pods: web, running: 1, onlyOn: version=two}, {pods: job, running: 1, evicted: 0, neverOn: version=two}]
  - wait: 1h
    expect: [{pods: job, running: 1, onlyOn: version=two}, {nodes: main, count: 2}]
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: main}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: []
