apiVersion: sched-test/v1
kind: Scenario
name: a database's budget lets one instance go, but not the last
nodes: {name: n, count: 2, zone: a}
expect: {pods: statefulset/db, running: 2, spread: {over: node, minDomains: 2}}
steps:
  - drain: n-0
    expect: {pods: statefulset/db, running: 2}
  - uncordon: n-0
  - patch: {cluster/db: {spec: {instances: 1}}}
    expect: {violation: budget-blocks-eviction}
  - drain: n-1
    expect: {blocked: true}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: disk}
provisioner: ebs.csi.aws.com
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: db}
spec:
  instances: 2
  storage: {size: 5Gi, storageClass: disk}
