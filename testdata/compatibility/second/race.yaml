apiVersion: sched-test/v1
kind: Scenario
name: a race only warns
races: warn
rules: {missing-budget: "off"}
nodes: {name: pool, count: 2}
pods:
  name: web
  replicas: 2
  requests: {cpu: 500m, memory: 1Gi}
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}
steps:
  - replace: pool
    expect: {pods: web, minRunning: 1}
