apiVersion: sched-test/v1
kind: Scenario
name: a paused ScaledObject holds its count, and a deleted one restores it
nodes: {name: n}
pods: {name: worker, replicas: 7}
steps:
  - usage: {deployment/worker: {prometheus: 0}}
  - name: idle
    wait: 6m
    expect: {pods: worker, total: 0}
  - usage: {deployment/worker: {prometheus: 1}}
  - name: from idle to the minimum
    wait: 30s
    expect: {pods: worker, running: 2}
  - patch: {scaledobject/worker: {metadata: {annotations: {autoscaling.keda.sh/paused-replicas: "5"}}}}
    expect: {pods: worker, running: 5}
  - usage: {deployment/worker: {prometheus: 900}}
  - wait: 10m
    expect: {pods: worker, running: 5}
  - patch: {scaledobject/worker: {metadata: {annotations: {autoscaling.keda.sh/paused-replicas: null, autoscaling.keda.sh/paused-scale-in: "true"}}}}
  - wait: 1m
    expect: {pods: worker, running: 9}
  - usage: {deployment/worker: {prometheus: 0}}
  - wait: 1h
    expect: {pods: worker, running: 9}
  - delete: scaledobject/worker
    expect: {pods: worker, running: 7}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: worker}
spec:
  scaleTargetRef: {name: worker}
  minReplicaCount: 2
  idleReplicaCount: 0
  advanced: {restoreToOriginalReplicaCount: true}
  triggers: [{type: prometheus, metadata: {threshold: "100"}}]
