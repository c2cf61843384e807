apiVersion: sched-test/v1
kind: Scenario
name: the scheduler ignores spec.os, and the kubelet does not
nodes:
  - {name: linux}
  - {name: windows, labels: {kubernetes.io/os: windows}}
pods:
  - {name: agent, kind: DaemonSet, os: {name: windows}}
  - {name: labelled, kind: DaemonSet, labels: {app: labelled, kubernetes.io/os: linux}}
  - {name: web, replicas: 2, os: {name: windows}, nodeSelector: {kubernetes.io/os: windows}}
expect:
  - {pods: agent, running: 1, total: 2, onlyOn: windows}
  - {pods: labelled, running: 1, total: 2, onlyOn: linux}
  - {pods: web, running: 2}
steps:
  - fail: linux
  - recover: linux
    expect: {pods: agent, running: 1}
