apiVersion: sched-test/v1
kind: Scenario
name: a run that was held back starts late, unless its deadline has passed
nodes: {name: node}
clock: 2026-01-05T00:00:00Z
manifests:
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: late}
    spec:
      schedule: "@hourly"
      concurrencyPolicy: Forbid
      jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: punctual}
    spec:
      schedule: "@hourly"
      concurrencyPolicy: Forbid
      startingDeadlineSeconds: 300
      jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}}
steps:
  - wait: 130m
  - complete: [cronjob/late, cronjob/punctual]
    expect: [{pods: cronjob/late, running: 1}, {pods: cronjob/punctual, total: 0}]
  - name: a manual run does not hold a scheduled one back
    trigger: cronjob/punctual
  - wait: 50m
    expect: {pods: cronjob/punctual, running: 2}
