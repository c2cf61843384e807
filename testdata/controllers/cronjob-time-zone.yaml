apiVersion: sched-test/v1
kind: Scenario
name: a schedule is read in its timeZone, and else in UTC
nodes: {name: node}
clock: 2026-01-05T00:00:00Z
manifests:
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: berlin}
    spec:
      schedule: "0 9 * * MON"
      timeZone: Europe/Berlin
      jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: utc}
    spec:
      schedule: "0 9 * * MON"
      jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}}
steps:
  - wait: 8h
    expect: [{pods: cronjob/berlin, running: 1}, {pods: cronjob/utc, total: 0}]
  - wait: 1h
    expect: {pods: cronjob/utc, running: 1}
