apiVersion: sched-test/v1
kind: Scenario
name: a ScaledJob starts a Job for each batch in its queue, up to its maximum
nodes: {name: n, cpu: 4}
expect: [{pods: scaledjob/encode, total: 0}, {violation: unsimulated, count: 0}]
steps:
  - usage: {scaledjob/encode: {rabbitmq: 5}}
  - wait: 10m
    expect: {pods: scaledjob/encode, running: 3}
  - usage: {scaledjob/encode: {rabbitmq: 500}}
  - wait: 1m
    expect: {pods: scaledjob/encode, running: 4, pending: 2}
  - usage: {scaledjob/encode: {rabbitmq: 0}}
  - name: a new template ends the Jobs of the old
    patch: {scaledjob/encode: {spec: {jobTargetRef: {template: {metadata: {labels: {version: two}}}}}}}
  - wait: 1m
    expect: {pods: scaledjob/encode, total: 0}
  - scale: {scaledjob/encode: max}
    expect: {pods: scaledjob/encode, total: 6, running: 4}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata: {name: encode}
spec:
  maxReplicaCount: 6
  jobTargetRef:
    template: {spec: {containers: [{name: main, image: encode, resources: {requests: {cpu: 1}}}]}}
  triggers: [{type: rabbitmq, metadata: {mode: QueueLength, value: "2"}}]
