apiVersion: sched-test/v1
kind: Scenario
description: A new HPA acts at once from 1.37, and before that after one period.
kubernetes: "1.37"
nodes: {name: a}
pods: {name: web, replicas: 1, requests: {cpu: 100m}}
steps:
  - apply:
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: web}
      spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 3, maxReplicas: 5}
  - wait: 14s
    expect: {pods: web, total: 3}
  - wait: 1s
    expect: {pods: web, total: 3}
