apiVersion: sched-test/v1
kind: Scenario
name: a canary with trafficRouting keeps every old pod, unless dynamicStableScale is set
nodes: {name: node, cpu: 6}
manifests:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: web}
  spec:
    replicas: 4
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web, v: "1"}}
      spec: {containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]}
    strategy: {canary: {trafficRouting: {nginx: {stableIngress: web}}, steps: [{setWeight: 50}, {pause: {}}]}}
steps:
  - patch: {rollout/web: {spec: {template: {metadata: {labels: {v: "2"}}}}}}
    expect:
      - {blocked: true, because: all 4 old pods stay}
      - {pods: v=2, running: 2, pending: 2}
  - patch: {rollout/web: {spec: {strategy: {canary: {dynamicStableScale: true}}}}}
    expect: [{pods: v=2, running: 4}, {pods: web, total: 4}]
