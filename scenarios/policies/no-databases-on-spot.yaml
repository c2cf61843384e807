# A rule sees where pods really land, after the start and after every step.
apiVersion: sched-test/v1
kind: Scenario
name: a drain pushes the database onto a spot node, and the rule notices
races: deny

policies: no-databases-on-spot.rego

nodes:
  - {name: steady, labels: {capacity: on-demand}}
  - {name: cheap, labels: {capacity: spot}, taints: ["spot:PreferNoSchedule"]}

pods:
  - {name: db, kind: StatefulSet, replicas: 1, labels: {app: db, tier: database}, requests: {cpu: 1, memory: 2Gi}}

expect:
  - {pods: db, onlyOn: steady}

steps:
  - drain: steady
    expect:
      - {violation: no-databases-on-spot, count: 1}   # without this line the `deny` fails the scenario
