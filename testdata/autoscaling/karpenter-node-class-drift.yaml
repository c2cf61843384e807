apiVersion: sched-test/v1
kind: Scenario
name: a changed EC2NodeClass replaces its nodes, unless it only spells out a default
instanceTypes: {name: small, cpu: 2, memory: 8Gi, price: 0.1, zones: [a]}
pods: {name: web, replicas: 1, requests: {cpu: 1500m}}
steps:
  - wait: 2m
  - patch: {ec2nodeclass/default: {spec: {amiFamily: AL2023, metadataOptions: {httpTokens: required}}}}
  - wait: 5m
    expect: {pods: web, running: 1, evicted: 0}
  - patch: {ec2nodeclass/default: {spec: {tags: {team: a}}}}
  - wait: 5m
    expect: {pods: web, running: 1, evicted: 1}
  - patch: {ec2nodeclass/default: {spec: {blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 20Gi, volumeType: gp3}}]}}}
  - wait: 5m
    expect: {pods: web, running: 1, evicted: 1}
  - patch: {ec2nodeclass/default: {spec: {amiSelectorTerms: [{alias: al2023@v20260201}]}}}
  - wait: 5m
    expect: [{pods: web, running: 1, evicted: 1}, {nodes: main, count: 1}]
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: main}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: []
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec:
  role: nodes
  amiSelectorTerms: [{alias: al2023@v20260101}]
  blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 20Gi, volumeType: gp2}}]
