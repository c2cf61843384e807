apiVersion: sched-test/v1
kind: Scenario
name: a pod that has preempted stays nominated, and preempts no more, while its victim stops
races: deny
nodes: {name: node, count: 2, cpu: 2}
pods: {name: batch, replicas: 2, requests: {cpu: 2}}
timing: {pods: batch, stop: 1m}
steps:
  - pods: {name: urgent, priorityClassName: high, requests: {cpu: 2}}
    expect: [{pods: urgent, pending: 1}, {pods: batch, preempted: 1}]
  - name: a change makes the scheduler try it again
    label: {node: tried=again}
    expect: [{pods: urgent, pending: 1}, {pods: batch, preempted: 0}]
  - wait: 1m
    expect: [{pods: urgent, running: 1}, {pods: batch, running: 1, pending: 1, preempted: 0}]
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 100
