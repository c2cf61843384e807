apiVersion: sched-test/v1
kind: Scenario
name: each group has a zone to itself
nodes: {name: n, count: 4, zones: [a, b]}
expect:
  - {pods: leaderworkerset.sigs.k8s.io/name=llm, running: 4}
  - {pods: statefulset/llm, spread: {over: zone, minDomains: 2}}
steps:
  - patch: {leaderworkerset/llm: {spec: {replicas: 3}}}
    expect: {pods: leaderworkerset.sigs.k8s.io/name=llm, running: 4, pending: 2}
---
apiVersion: leaderworkerset.x-k8s.io/v1
kind: LeaderWorkerSet
metadata:
  name: llm
  annotations: {leaderworkerset.sigs.k8s.io/exclusive-topology: topology.kubernetes.io/zone}
spec:
  replicas: 2
  leaderWorkerTemplate:
    size: 2
    workerTemplate: {spec: {containers: [{name: model, image: model, resources: {requests: {cpu: 3}}}]}}
