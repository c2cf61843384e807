apiVersion: sched-test/v1
kind: Scenario
name: a new node has its pool's static pods, and none of the autoscaler's own taints
cluster:
  - apiVersion: v1
    kind: Node
    metadata: {name: w1, uid: w1, labels: {kubernetes.io/hostname: w1, cloud.google.com/gke-nodepool: workers}}
    spec: {taints: [{key: ToBeDeletedByClusterAutoscaler, value: "1767225600", effect: NoSchedule}]}
    status: {allocatable: {cpu: "2", memory: 8Gi, pods: "110"}}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: kube-proxy-w1
      namespace: kube-system
      uid: p
      labels: {component: kube-proxy}
      annotations: {kubernetes.io/config.mirror: x}
      ownerReferences: [{apiVersion: v1, kind: Node, name: w1, uid: w1, controller: true}]
    spec: {nodeName: w1, containers: [{name: c, image: kube-proxy, resources: {requests: {cpu: 100m}}}]}
    status: {phase: Running}
nodes: {name: workers, like: workers, autoscale: {min: 1, max: 3}}
pods:
  - {name: too-big, replicas: 1, requests: {cpu: 1950m}}
  - {name: fits, replicas: 1, requests: {cpu: 1900m}}
steps:
  - wait: 5m
    expect:
      - {pods: too-big, pending: 1}
      - {pods: fits, running: 1}
      - {pods: component=kube-proxy, namespace: kube-system, running: 2}
      - {nodes: workers, count: 2}
