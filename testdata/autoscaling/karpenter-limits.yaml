apiVersion: sched-test/v1
kind: Scenario
name: the heaviest NodePool is used up to its limit, and then the next
instanceTypes:
  - {name: small, cpu: 2, memory: 8Gi, price: 0.1, zones: [a]}
  - {name: large, cpu: 8, memory: 32Gi, price: 0.4, zones: [a]}
pods:
  - {name: agent, kind: DaemonSet, requests: {cpu: 500m}, tolerations: [{operator: Exists}]}
  - {name: web, replicas: 3, requests: {cpu: 1500m}}
  - {name: giant, requests: {cpu: 8}}
  - {name: picky, replicas: 0, requests: {cpu: 1}, nodeSelector: {karpenter.sh/nodepool: first}}
  - {name: intolerant, requests: {cpu: 1}, nodeSelector: {team: batch}}
steps:
  - wait: 2m
  - scale: {deployment/picky: 1}
  - wait: 5m
    expect:
      - {pods: web, running: 3}
      - {pods: [giant, picky, intolerant], pending: 3}
      - {nodes: first, count: 2}
      - {nodes: second, count: 1}
      - {nodes: batch, count: 0}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: first}
spec:
  weight: 10
  limits: {cpu: 4}
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: []
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: second}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: []
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: batch}
spec:
  template:
    metadata: {labels: {team: batch}}
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: []
      taints: [{key: batch, effect: NoSchedule}]
