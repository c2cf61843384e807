apiVersion: sched-test/v1
kind: Scenario
name: a local volume goes with its node, and a zonal one does not
nodes: {name: a, zone: z}
cluster:
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: local}, provisioner: rancher.io/local-path, volumeBindingMode: WaitForFirstConsumer}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: local}, spec: {storageClassName: local, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: zonal}, provisioner: ebs.csi.aws.com, volumeBindingMode: WaitForFirstConsumer}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: zonal}, spec: {storageClassName: zonal, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: marked, annotations: {sched-test/local: "true"}}, provisioner: pool.example.com, volumeBindingMode: WaitForFirstConsumer}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: marked}, spec: {storageClassName: marked, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
pods:
  - {name: local, replicas: 1, volumes: [{name: data, persistentVolumeClaim: {claimName: local}}]}
  - {name: zonal, replicas: 1, volumes: [{name: data, persistentVolumeClaim: {claimName: zonal}}]}
  - {name: marked, replicas: 1, volumes: [{name: data, persistentVolumeClaim: {claimName: marked}}]}
steps:
  - nodes: {name: b, zone: z}
  - drain: a
    expect:
      - {pods: [local, marked], pending: 2, because: "didn't match PersistentVolume's node affinity"}
      - {pods: zonal, onlyOn: b}
