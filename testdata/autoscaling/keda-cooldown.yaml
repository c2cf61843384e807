apiVersion: sched-test/v1
kind: Scenario
name: KEDA wakes a workload above the activation value, and stops it after the cooldown
nodes: {name: n}
pods: {name: worker, replicas: 1}
steps:
  - name: with no metric it stays as it is
    wait: 10m
    expect: {pods: worker, running: 1}
  - usage: {deployment/worker: {jobs: 5}}
  - name: it was never active, so there is no cooldown
    wait: 30s
    expect: {pods: worker, total: 0}
  - usage: {deployment/worker: {jobs: 30}}
  - wait: 29s
    expect: {pods: worker, total: 0}
  - wait: 1s
    expect: {pods: worker, running: 3}
  - wait: 1h
  - usage: {deployment/worker: {jobs: 0}}
  - name: the HPA goes down to one
    wait: 10m
    expect: {pods: worker, running: 1}
  - wait: 30s
    expect: {pods: worker, total: 0}
  - scale: {deployment/worker: max}
    expect: {pods: worker, running: 20}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: worker}
spec:
  scaleTargetRef: {name: worker}
  maxReplicaCount: 20
  cooldownPeriod: 600
  triggers: [{type: aws-sqs-queue, name: jobs, metadata: {queueLength: "10", activationQueueLength: "5"}}]
