apiVersion: sched-test/v1
kind: Scenario
name: online work takes room from batch work, and gives it back
races: deny

rules: {missing-budget: "off", single-node: "off"}

nodes:
  - {name: node, count: 2, cpu: 4}

pods:
  - {name: shop, replicas: 2, priorityClassName: online, requests: {cpu: 2, memory: 1Gi}}
  - {name: reports, replicas: 4, priorityClassName: batch, requests: {cpu: 1, memory: 1Gi}}

expect:
  - {pods: "*", each: workload}

steps:
  - name: the morning peak
    scale: {deployment/shop: 3}
    expect:
      - {pods: shop, running: 3}
      - {pods: reports, preempted: 2, running: 2, pending: 2}

  - name: the night
    scale: {deployment/shop: 2}
    expect:
      - {pods: reports, running: 4}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: online}
value: 1000
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: batch}
value: 10
preemptionPolicy: Never
