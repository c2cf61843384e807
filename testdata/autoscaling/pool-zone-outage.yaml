apiVersion: sched-test/v1
kind: Scenario
name: a failed zone gives no new nodes until it recovers
nodes: {name: pool, count: 3, zones: [a, b, c], autoscale: {min: 2, max: 6}}
pods:
  - {name: zonal, replicas: 1, requests: {cpu: 3}, nodeSelector: {topology.kubernetes.io/zone: a}}
  - {name: web, replicas: 2, requests: {cpu: 3}}
steps:
  - fail: topology.kubernetes.io/zone=a
  - scale: {deployment/web: 3}
  - name: long enough for the failed node to be removed
    wait: 1h
    expect:
      - {pods: zonal, pending: 1}
      - {pods: web, running: 3}
      - {nodes: topology.kubernetes.io/zone=a, count: 0}
  - recover: topology.kubernetes.io/zone=a
  - wait: 2m
    expect: {pods: zonal, running: 1}
