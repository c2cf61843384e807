# The cure for rollout-skews-spread.yaml: with matchLabelKeys, each revision is spread on its own.
apiVersion: sched-test/v1
kind: Scenario
name: matchLabelKeys keeps the spread through a rollout, for every tie-break
races: deny

rules: {missing-budget: "off"}

nodes:
  - {name: node, count: 6, zones: [a, b, c]}

pods:
  - name: web
    replicas: 4
    requests: {cpu: 500m, memory: 512Mi}
    topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: DoNotSchedule
        labelSelector: {matchLabels: {app: web}}
        matchLabelKeys: [pod-template-hash]

steps:
  - restart: deployment/web
    expect:
      - {pods: web, spread: {over: zone, maxSkew: 1}}
