apiVersion: sched-test/v1
kind: Scenario
name: a pod does not finish starting while its node is down
races: deny
nodes: [{name: a, labels: {web: "yes"}}, {name: b}]
timing: {pods: web, start: 1m}
steps:
  - pods: {name: web, nodeSelector: {web: "yes"}}
  - fail: a
  - wait: 2m
    expect: {pods: web, running: 0, total: 1}
  - recover: a
    expect: {pods: web, running: 1}
