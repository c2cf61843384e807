# A scheduler plugin in Rego, for trying out a placement policy before anyone writes it in Go.
apiVersion: sched-test/v1
kind: Scenario
name: pods fill the cheapest node first
races: deny

policies: cheapest-node.rego

scheduler:
  apiVersion: kubescheduler.config.k8s.io/v1
  kind: KubeSchedulerConfiguration
  profiles:
    - schedulerName: default-scheduler
      plugins:
        score:
          enabled: [{name: cheapest, weight: 10}]

rules: {missing-budget: "off", single-node: "off"}

nodes:
  - {name: dear, cpu: 4, labels: {cents-per-hour: 80}}
  - {name: thrifty, cpu: 4, labels: {cents-per-hour: 20}}

pods:
  - {name: worker, replicas: 4, requests: {cpu: 1, memory: 1Gi}}

expect:
  - {pods: worker, onlyOn: thrifty}

steps:
  - scale: {deployment/worker: 5}
    expect:
      - {pods: worker, running: 5, spread: {over: node, minDomains: 2}}
