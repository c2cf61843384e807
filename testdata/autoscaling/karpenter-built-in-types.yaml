apiVersion: sched-test/v1
kind: Scenario
name: the built-in types follow the EC2NodeClass, and a snapshot adds its own
cluster:
  - apiVersion: v1
    kind: Node
    metadata:
      name: ip-10-0-0-1
      uid: node
      annotations: {karpenter.sh/do-not-disrupt: "true"}
      labels:
        karpenter.sh/nodepool: main
        karpenter.sh/capacity-type: on-demand
        node.kubernetes.io/instance-type: inf2.xlarge
        topology.kubernetes.io/zone: eu-west-1a
        topology.kubernetes.io/region: eu-west-1
    status: {allocatable: {cpu: 3920m, memory: 14Gi, pods: "58", aws.amazon.com/neuron: "1"}}
pods:
  - {name: model, replicas: 2, requests: {cpu: 3900m}, limits: {aws.amazon.com/neuron: 1}}
  - {name: tiny, replicas: 100, requests: {cpu: 40m, memory: 1Mi}, nodeSelector: {karpenter.k8s.aws/instance-family: m5}}
steps:
  - wait: 2m
    expect:
      - {pods: model, running: 2, onlyOn: node.kubernetes.io/instance-type=inf2.xlarge}
      - {pods: tiny, running: 100, onlyOn: "node.kubernetes.io/instance-type=m5.2xlarge,topology.kubernetes.io/region=eu-west-1"}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: main}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: [{key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}]
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec:
  amiSelectorTerms: [{alias: al2023@latest}]
  kubelet: {maxPods: 110}
