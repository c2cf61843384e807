apiVersion: sched-test/v1
kind: Scenario
name: every web pod has a cache on its node, and no two caches share one
races: deny

rules: {missing-budget: "off"}

nodes:
  - {name: node, count: 4}

pods:
  - name: cache
    replicas: 2
    requests: {cpu: 250m, memory: 256Mi}
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          - {labelSelector: {matchLabels: {app: cache}}, topologyKey: kubernetes.io/hostname}
  - name: web
    replicas: 4
    requests: {cpu: 250m, memory: 256Mi}
    affinity:
      podAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          - {labelSelector: {matchLabels: {app: cache}}, topologyKey: kubernetes.io/hostname}

expect:
  - {pods: cache, apartFrom: {pods: cache}}
  - {pods: web, near: {pods: cache}}
