apiVersion: sched-test/v1
kind: Scenario
name: a Rollout's antiAffinity keeps new pods off the nodes of stable ones
nodes: {name: a, cpu: 8}
manifests:
  apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: web}
  spec:
    replicas: 2
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web, v: "1"}}
      spec: {containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]}
    strategy: {blueGreen: {activeService: web, antiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {}}}}
steps:
  - patch: {rollout/web: {spec: {template: {metadata: {labels: {v: "2"}}}}}}
    expect: {blocked: true, because: anti-affinity}
  - nodes: {name: b}
    expect: {pods: v=2, running: 2, onlyOn: b}
