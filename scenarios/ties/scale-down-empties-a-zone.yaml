# A spread constraint binds the scheduler alone. A ReplicaSet that scales down looks at nodes
# and ignores zones, so it may take both pods of one zone.
#
# Change the marked 2 to 3, and `run` prints the picks that break it.
apiVersion: sched-test/v1
kind: Scenario
name: scaling down can leave a zone empty
races: deny

rules: {missing-budget: "off"}

nodes:
  - {name: node, count: 6, zones: [a, b, c]}

pods:
  - name: web
    replicas: 6
    requests: {cpu: 500m, memory: 512Mi}
    topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: DoNotSchedule
        labelSelector: {matchLabels: {app: web}}

expect:
  - {pods: web, spread: {over: zone, maxSkew: 0}}

steps:
  - scale: {deployment/web: 4}
    expect:
      - {pods: web, spread: {over: zone, minDomains: 2}}   # marked
