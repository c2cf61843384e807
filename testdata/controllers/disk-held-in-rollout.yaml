apiVersion: sched-test/v1
kind: Scenario
name: a surge pod on another node cannot attach the disk that the old pod holds
nodes: {name: node, count: 2}
cluster:
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: data}, provisioner: ebs.csi.aws.com, volumeBindingMode: WaitForFirstConsumer}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: data, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
pods: {name: web, replicas: 1, requests: {cpu: 3}, volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}
steps:
  - restart: deployment/web
    expect:
      - {blocked: true, because: its ReadWriteOnce volume}
      - {pods: web, running: 1, pending: 0, total: 2}
  - patch: {deployment/web: {spec: {strategy: {type: Recreate, rollingUpdate: null}}}}
    expect: {pods: web, running: 1, total: 1}
