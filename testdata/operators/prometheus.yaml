apiVersion: sched-test/v1
kind: Scenario
name: a Prometheus's pods follow its changes, and go with it
nodes: {name: n, count: 3}
expect:
  - {pods: statefulset/prometheus-k8s, running: 2}
  - {pods: statefulset/alertmanager-main, running: 1}
  - {violation: unsimulated, count: 0}
steps:
  - patch: {prometheus/k8s: {spec: {shards: 2, replicas: 1}}}
    expect: {pods: app.kubernetes.io/name=prometheus, running: 2}
  - patch: {prometheus/k8s: {spec: {shards: 1}}}
    expect: {pods: app.kubernetes.io/name=prometheus, total: 1}
  - name: a field that a StatefulSet cannot change
    patch: {prometheus/k8s: {spec: {podManagementPolicy: OrderedReady}}}
    expect: {pods: app.kubernetes.io/name=prometheus, running: 1}
  - delete: prometheus/k8s
    expect:
      - {pods: app.kubernetes.io/name=prometheus, total: 0}
      - {pods: statefulset/alertmanager-main, running: 1}
---
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: k8s}
spec: {replicas: 2, resources: null}
---
apiVersion: monitoring.coreos.com/v1
kind: Alertmanager
metadata: {name: main}
spec: {}
