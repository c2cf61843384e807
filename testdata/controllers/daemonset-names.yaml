apiVersion: sched-test/v1
kind: Scenario
name: two pods of a DaemonSet never share a name, even if one was placed on another's node
scheduler:
  apiVersion: kubescheduler.config.k8s.io/v1
  kind: KubeSchedulerConfiguration
  profiles: [{plugins: {multiPoint: {disabled: [{name: NodeAffinity}]}}}]
nodes: [{name: a, cpu: 1200m}, {name: b, cpu: 1900m}]
pods: {name: agent, kind: DaemonSet, requests: {cpu: 1}}
steps:
  - delete: pod/agent-b
    expect: [{pods: pod/agent-a, total: 1}, {pods: agent, running: 2}]
