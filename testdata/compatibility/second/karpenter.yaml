apiVersion: sched-test/v1
kind: Scenario
name: KEDA wakes a worker, and Karpenter launches its nodes
golden: true
instanceTypes:
  - {name: small, cpu: 2, memory: 8Gi, pods: 20, zones: [a], price: 0.1, spotPrice: 0.03}
  - {name: video, cpu: 8, memory: 32Gi, zones: a, resources: {example.com/encoder: 1}, labels: {example.com/family: video}, price: 0.9}
  - files/instance-types.json
pods: {name: worker, replicas: 0, requests: {cpu: 1500m, memory: 1Gi}, nodeSelector: {node.kubernetes.io/instance-type: small}}
steps:
  - usage: {deployment/worker: {jobs: 10}}
  - wait: 5m
    expect: [{pods: worker, running: 1}, {cost: 0.1}]
  - pods: {name: encode, requests: {cpu: 1, memory: 1Gi}, limits: {example.com/encoder: 1}}
  - wait: 2m
    expect: [{pods: encode, onlyOn: example.com/family=video}, {cost: 1}]
  - pods: {name: index, requests: {cpu: 12, memory: 1Gi}}
  - wait: 2m
    expect: {pods: index, onlyOn: node.kubernetes.io/instance-type=m5.4xlarge}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: worker}
spec:
  scaleTargetRef: {name: worker}
  maxReplicaCount: 4
  triggers: [{type: aws-sqs-queue, name: jobs, metadata: {queueLength: "10"}}]
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: main}
spec:
  disruption: {consolidateAfter: Never}
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: [{key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}]
