apiVersion: sched-test/v1
kind: Scenario
name: pods take their time, and schedules follow the clock
races: deny
arrival: together
clock: 2026-01-05T23:50:00Z
golden: true
nodes: {name: node}
timing:
  - {pods: web, namespace: default, start: 30s, stop: 10s}
  - {pods: cronjob/report, run: 5m}
pods: {name: web, replicas: 1, requests: {cpu: 500m, memory: 1Gi}}
steps:
  - scale: {deployment/web: 2}
    expect: {pods: web, running: 1, pending: 0, total: 2}
  - wait: 12m
    expect: [{pods: web, running: 2}, {pods: cronjob/report, running: 1}]
  - wait: 5m
    expect: {pods: cronjob/report, total: 0}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: "0 0 * * *"
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: report, resources: {requests: {cpu: 1, memory: 1Gi}}}]}}}}
