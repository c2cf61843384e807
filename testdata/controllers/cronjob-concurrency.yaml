apiVersion: sched-test/v1
kind: Scenario
name: runs that do not end pile up, unless the concurrencyPolicy stops them
nodes: {name: node}
clock: 2026-01-05T00:00:00Z
manifests:
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: allow}
    spec:
      schedule: "*/10 * * * *"
      jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: forbid}
    spec:
      schedule: "*/10 * * * *"
      concurrencyPolicy: Forbid
      jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: replace}
    spec:
      schedule: "*/10 * * * *"
      concurrencyPolicy: Replace
      jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: suspended}
    spec:
      schedule: "*/10 * * * *"
      suspend: true
      jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}}
steps:
  - wait: 35m
    expect:
      - {pods: cronjob/allow, running: 3}
      - {pods: cronjob/forbid, running: 1}
      - {pods: cronjob/replace, running: 1}
      - {pods: cronjob/suspended, total: 0}
  - name: only the latest missed run starts
    patch: {cronjob/suspended: {spec: {suspend: false}}}
    expect: {pods: cronjob/suspended, running: 1}
