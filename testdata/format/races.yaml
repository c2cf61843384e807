apiVersion: sched-test/v1
kind: Scenario
races: deny
arrival: in-order
# fails: in-order => together | (in a race)
nodes: {name: node, count: 2, cpu: 4}
pods:
  - {name: big, requests: {cpu: 3}}
  - {name: small, replicas: 2, requests: {cpu: 1500m}}
expect: {pods: "*", running: all}
