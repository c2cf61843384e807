apiVersion: sched-test/v1
kind: Scenario
name: a node that is like another, or replaces it, has its static pods
cluster:
  - apiVersion: v1
    kind: Node
    metadata: {name: w1, uid: w1, labels: {kubernetes.io/hostname: w1}}
    status: {allocatable: {cpu: "1", memory: 8Gi, pods: "110"}}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: kube-proxy-w1
      namespace: kube-system
      uid: p
      labels: {component: kube-proxy}
      annotations: {kubernetes.io/config.mirror: x}
      ownerReferences: [{apiVersion: v1, kind: Node, name: w1, uid: w1, controller: true}]
    spec: {nodeName: w1, containers: [{name: c, image: kube-proxy, resources: {requests: {cpu: 300m}}}]}
    status: {phase: Running}
nodes: {name: w2, like: w1}
pods: {name: big, replicas: 1, requests: {cpu: 900m}}
expect:
  - {pods: big, pending: 1}
  - {pods: component=kube-proxy, namespace: kube-system, running: 2}
steps:
  - replace: [w1, w2]
    expect:
      - {pods: big, pending: 1}
      - {pods: component=kube-proxy, namespace: kube-system, running: 2, onlyOn: [w1-new, w2-new]}
  - nodes: {name: w3, like: w1-new}
    expect:
      - {pods: big, pending: 1}
      - {pods: component=kube-proxy, namespace: kube-system, running: 3}
  - nodes: {name: more, like: w3, count: 1}
  - name: a pool that grows is still like that node
    nodes: {name: more, count: 3}
    expect:
      - {pods: big, pending: 1}
      - {pods: component=kube-proxy, namespace: kube-system, running: 6}
