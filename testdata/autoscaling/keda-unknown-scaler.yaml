apiVersion: sched-test/v1
kind: Scenario
name: an unknown scaler is not checked, and holds the count while the others may raise it
nodes: {name: n}
pods: {name: worker, replicas: 2, requests: {cpu: 100m}}
expect: {violation: unsimulated, count: 1}
steps:
  - usage: {deployment/worker: {cpu: 0}}
  - wait: 1h
    expect: {pods: worker, running: 2}
  - usage: {deployment/worker: {cpu: 200m}}
  - wait: 5m
    expect: {pods: worker, running: 4}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: worker}
spec:
  scaleTargetRef: {name: worker}
  triggers:
    - {type: external, metadata: {}}
    - {type: cpu, metricType: Utilization, metadata: {value: "50"}}
