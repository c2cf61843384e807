apiVersion: sched-test/v1
kind: Scenario
name: only a volume that is attached, and to one node at a time, keeps a second node out
nodes: {name: node, count: 2, cpu: 16}
cluster:
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: block}, provisioner: ebs.csi.aws.com, volumeBindingMode: WaitForFirstConsumer}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: block}, spec: {storageClassName: block, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: many}, provisioner: ebs.csi.aws.com, volumeBindingMode: WaitForFirstConsumer}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: many}, spec: {storageClassName: many, accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}}
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: files}, provisioner: efs.csi.aws.com, volumeBindingMode: WaitForFirstConsumer}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: files}, spec: {storageClassName: files, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: unattached}, provisioner: mount.example.com, volumeBindingMode: WaitForFirstConsumer}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: unattached}, spec: {storageClassName: unattached, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: mount.example.com}, spec: {attachRequired: false}}
pods:
  - {name: block, kind: DaemonSet, volumes: [{name: data, persistentVolumeClaim: {claimName: block}}]}
  - {name: many, kind: DaemonSet, volumes: [{name: data, persistentVolumeClaim: {claimName: many}}]}
  - {name: files, kind: DaemonSet, volumes: [{name: data, persistentVolumeClaim: {claimName: files}}]}
  - {name: unattached, kind: DaemonSet, volumes: [{name: data, persistentVolumeClaim: {claimName: unattached}}]}
expect:
  - {pods: block, running: 1, total: 2}
  - {pods: [many, files, unattached], running: 6}
