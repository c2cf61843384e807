apiVersion: sched-test/v1
kind: Scenario
name: an object with a stand-in is not expanded
nodes: {name: n}
pods: {name: metrics, replicas: 2}
expect:
  - {pods: "*", total: 2}
  - {violation: unsimulated, count: 0}
---
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: k8s, annotations: {sched-test/ignore: unsimulated}}
spec: {replicas: 2}
