apiVersion: sched-test/v1
kind: Scenario
name: a snapshot keeps its version, its devices and its NodePools
cluster: files/snapshot.yaml
golden: true
instanceTypes: {name: large, cpu: 8, memory: 32Gi, price: 0.4}
pods: {name: infer, replicas: 2, requests: {cpu: 100m, memory: 1Gi}, resourceClaims: [{name: card, resourceClaimTemplateName: one}]}
expect: {pods: infer, running: 1, pending: 1, because: cannot allocate all claims}
steps:
  - delete: pod/notebook
    expect: {pods: infer, running: 2}
  - pods: {name: report, nodeSelector: {tier: batch}, requests: {cpu: 4, memory: 1Gi}}
  - wait: 2m
    expect: {pods: report, running: 1}
