apiVersion: sched-test/v1
kind: Scenario
name: a cron trigger is a floor during its window, in its time zone
clock: 2026-01-05T00:00:00Z
nodes: {name: n}
pods: {name: worker, replicas: 1}
expect: {pods: worker, total: 0}
steps:
  - wait: 6h59m
    expect: {pods: worker, total: 0}
  - wait: 2m
    expect: {pods: worker, running: 4}
  - wait: 9h58m
    expect: {pods: worker, running: 4}
  - wait: 10m
    expect: {pods: worker, total: 0}
  - name: the next day
    wait: 15h
    expect: {pods: worker, running: 4}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: worker}
spec:
  scaleTargetRef: {name: worker}
  triggers: [{type: cron, metadata: {timezone: Europe/Berlin, start: 0 8 * * *, end: 0 18 * * *, desiredReplicas: "4"}}]
