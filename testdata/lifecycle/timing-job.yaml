apiVersion: sched-test/v1
kind: Scenario
name: a Job runs its pods until enough have succeeded
races: deny
nodes: {name: node}
timing: {pods: work, run: 1m}
expect: {pods: work, running: 2}
steps:
  - wait: 1m
    expect: {pods: work, running: 1, total: 1}
  - wait: 1m
    expect: {pods: work, total: 0}
---
apiVersion: batch/v1
kind: Job
metadata: {name: work}
spec:
  parallelism: 2
  completions: 3
  backoffLimit: 0
  template:
    spec: {restartPolicy: Never, containers: [{name: main, image: app}]}
