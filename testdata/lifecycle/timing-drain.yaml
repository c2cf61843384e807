apiVersion: sched-test/v1
kind: Scenario
name: a drain waits for slow pods, and a rollout goes on in the next wait
races: deny
nodes: {name: old}
pods: {name: web, replicas: 2, strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}}
timing: {pods: web, start: 2m, stop: 30s}
steps:
  - nodes: {name: new}
  - name: the second eviction waits for the first replacement, and the drain ends 30s later
    drain: old
    expect: {pods: web, evicted: 2, minRunning: 1, running: 1, total: 2}
  - wait: 89s
    expect: {pods: web, running: 1}
  - wait: 1s
    expect: {pods: web, running: 2}
  - restart: deployment/web
    expect: [{blocked: false}, {pods: web, running: 2, total: 3}]
  - wait: 239s
    expect: {pods: web, minRunning: 2, total: 3}
  - wait: 1s
    expect: {pods: web, running: 2, total: 2}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}
