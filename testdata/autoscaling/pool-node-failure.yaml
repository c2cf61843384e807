apiVersion: sched-test/v1
kind: Scenario
name: the failure of a zone's only node is no outage of the zone
nodes: {name: pool, count: 2, zones: [a, b], autoscale: {min: 2, max: 4}}
pods: {name: zonal, replicas: 1, requests: {cpu: 3}, nodeSelector: {topology.kubernetes.io/zone: a}}
steps:
  - fail: pool-0
  - wait: 10m
    expect: {pods: zonal, running: 1}
