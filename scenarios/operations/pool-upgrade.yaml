# `replace` adds a node, drains an old one and removes it, for each node in turn.
apiVersion: sched-test/v1
kind: Scenario
name: a pool upgrade keeps the service up, until a budget allows no eviction
races: deny

nodes:
  - {name: general, count: 3, zones: [a, b, c]}

pods:
  - {name: web, replicas: 3, requests: {cpu: 1, memory: 1Gi}}

steps:
  - replace: general
    expect:
      - {pods: web, running: 3, minRunning: 2}
      - {nodes: general, count: 3}

  - name: the budget is tightened to all three replicas
    patch: {pdb/web: {spec: {minAvailable: 3}}}
    expect:
      - {violation: budget-blocks-eviction}

  - name: the next upgrade hangs
    replace: general
    expect:
      - {blocked: true, because: web}
      - {pods: web, running: 3, evicted: 0}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec:
  minAvailable: 2
  selector:
    matchLabels: {app: web}
