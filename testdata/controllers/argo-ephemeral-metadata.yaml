apiVersion: sched-test/v1
kind: Scenario
name: a Rollout's pods have the labels of their role, and budgets read them
races: deny
nodes: {name: a, cpu: 8}
manifests:
  - apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: web}
    spec:
      replicas: 2
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]}
      strategy:
        canary:
          canaryMetadata: {labels: {role: canary, trial: "yes"}}
          stableMetadata: {labels: {role: stable}}
          steps: [{setWeight: 50}, {pause: {duration: 1m}}]
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: stable}
    spec: {minAvailable: 2, selector: {matchLabels: {role: stable}}}
expect: {pods: role=stable, running: 2}
steps:
  - restart: rollout/web
    expect: [{pods: role=stable, running: 1}, {pods: role=canary, running: 1}]
  - wait: 1m
    expect: [{pods: role=stable, running: 2}, {pods: trial=yes, total: 0}]
  - nodes: {name: b}
  - drain: a
    expect: {blocked: true, because: disruption budget}
