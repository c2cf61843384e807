# During a rollout the constraint counts old and new pods together, so the zones can be
# uneven once the old ones are gone. Whether they are depends on how ties are broken.
#
# Change the marked 3 to 1, and `run` prints the picks that break it. With 2, it takes a race.
# rollout-keeps-spread.yaml has the cure.
apiVersion: sched-test/v1
kind: Scenario
name: a rollout can leave more skew than the constraint allows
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

expect:
  - {pods: web, spread: {over: zone, maxSkew: 1}}

steps:
  - restart: deployment/web
    expect:
      - {pods: web, spread: {over: zone, maxSkew: 3}}   # marked
