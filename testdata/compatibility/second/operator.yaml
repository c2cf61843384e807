apiVersion: sched-test/v1
kind: Scenario
name: an expander makes an operator's pods, and a conftest policy sees its object
policies: [files/broker.rego, files/conftest.rego]
golden: true
nodes: {name: node, cpu: 4}
expect:
  - {pods: statefulset/orders, running: 1, pending: 1}
  - {pods: "*", total: 2}
  - {violation: main}
---
apiVersion: queues.example.com/v1
kind: Broker
metadata: {name: orders}
spec: {size: 2, resources: {requests: {cpu: 3, memory: 1Gi}}}
---
apiVersion: queues.example.com/v1
kind: Broker
metadata: {name: stood-in-for, annotations: {sched-test/ignore: unsimulated}}
spec: {size: 2, resources: {requests: {cpu: 3, memory: 1Gi}}}
