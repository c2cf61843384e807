# The smallest useful scenario: some nodes, a workload, and what must hold.
apiVersion: sched-test/v1
kind: Scenario
name: requests decide how many replicas fit
races: deny

rules: {missing-budget: "off"}   # built-in rules only warn; `sched-test rules` lists them

nodes:
  - {name: worker, count: 2, cpu: 2, memory: 4Gi}   # worker-0 and worker-1

pods:
  - name: web
    replicas: 3
    requests: {cpu: 1, memory: 512Mi}

expect:
  - {pods: web, running: 3, headroom: 1}

steps:
  - name: a fifth replica finds no room
    scale: {deployment/web: 5}
    expect:
      - {pods: web, running: 4, pending: 1, because: Insufficient cpu}
