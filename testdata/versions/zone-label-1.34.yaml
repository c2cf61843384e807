apiVersion: sched-test/v1
kind: Scenario
description: Binding copies a node's zone to the pod from 1.35, where other pods' affinity can see it.
kubernetes: "1.34"
nodes: {name: a, zone: x}
pods:
  - {name: first}
  - name: second
    affinity:
      podAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {topology.kubernetes.io/zone: x}}}
expect: {pods: second, running: 0}
