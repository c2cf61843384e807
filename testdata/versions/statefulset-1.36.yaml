apiVersion: sched-test/v1
kind: Scenario
description: A StatefulSet replaces one pod at a time.
kubernetes: "1.36"
nodes: {name: a}
pods: {name: db, kind: StatefulSet, replicas: 4, strategy: {rollingUpdate: {maxUnavailable: 2}}}
steps:
  - restart: db
    expect: {pods: db, running: 4, minRunning: 3}
