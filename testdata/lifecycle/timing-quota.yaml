apiVersion: sched-test/v1
kind: Scenario
name: a pod is charged to its quota until it is gone, which with no grace period is at once
races: deny
nodes: {name: node}
pods:
  - {name: web, replicas: 1}
  - {name: abrupt, replicas: 1, terminationGracePeriodSeconds: 0}
timing: {pods: "*", stop: 20s}
steps:
  - delete: pod/abrupt-0
    expect: {pods: abrupt, running: 1}
  - delete: pod/web-0
    expect: {pods: web, total: 0, because: exceeded quota}
  - wait: 20s
    expect: {pods: web, running: 1}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota}
spec: {hard: {pods: 2}}
