apiVersion: sched-test/v1
kind: Scenario
name: a snapshot's pods count once, and keep their disks when their object changes
cluster:
  - {apiVersion: v1, kind: Node, metadata: {name: a, labels: {kubernetes.io/hostname: a}}, status: {allocatable: {cpu: 8, pods: 10}}}
  - {apiVersion: v1, kind: Node, metadata: {name: b, labels: {kubernetes.io/hostname: b}}, status: {allocatable: {cpu: 2, pods: 10}}}
  - &db {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: db}, spec: {storage: {size: 1Gi}}}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: db-3
      labels: {cnpg.io/cluster: db, cnpg.io/instanceRole: primary}
      ownerReferences: &owner [{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, name: db, controller: true}]
    spec:
      nodeName: b
      containers: [{name: postgres, image: postgres}]
      volumes: [{name: pgdata, persistentVolumeClaim: {claimName: db-3}}]
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: db-primary, ownerReferences: *owner}
    spec: {minAvailable: 1, selector: {matchLabels: {cnpg.io/cluster: db}}}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: db-3, annotations: {pv.kubernetes.io/bind-completed: "yes"}}
    spec: {volumeName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    status: {phase: Bound}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: disk}
    spec:
      capacity: {storage: 1Gi}
      accessModes: [ReadWriteOnce]
      claimRef: {namespace: default, name: db-3}
      local: {path: /data}
      nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [b]}]}]}}
expect: {pods: "*", total: 1}
steps:
  - name: the same object again
    apply: *db
    expect: [{pods: "*", total: 1}, {pods: pod/db-3, running: 1}]
  - patch: {cluster/db: {spec: {resources: {requests: {cpu: 1}}}}}
    expect:
      - {pods: "*", total: 1, running: 1, onlyOn: b}
      - {violation: overlapping-budgets, count: 0}
  - name: only the other node has room
    patch: {cluster/db: {spec: {resources: {requests: {cpu: 4}}}}}
    expect: [{blocked: true}, {pods: "*", pending: 1}]
