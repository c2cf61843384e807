apiVersion: sched-test/v1
kind: Scenario
name: a disk stays attached to an unreachable node until that is out of service
nodes: {name: a}
cluster:
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: data}, provisioner: ebs.csi.aws.com, volumeBindingMode: WaitForFirstConsumer}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: data, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
pods: {name: web, replicas: 1, volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}
steps:
  - nodes: {name: b}
  - fail: a
  - wait: 1h
    expect: {pods: web, running: 0, pending: 0, total: 1}
  - taint: {a: "node.kubernetes.io/out-of-service:NoExecute"}
    expect: {pods: web, running: 1, onlyOn: b}
