# Time is virtual: it moves only in `wait`, and costs nothing.
apiVersion: sched-test/v1
kind: Scenario
name: NoExecute evicts each pod when its toleration ends
races: deny

rules: {toleration-without-selector: "off"}

nodes:
  - {name: old}

pods:
  - {name: web, replicas: 1, requests: {cpu: 250m, memory: 256Mi}}
  - name: worker
    replicas: 1
    requests: {cpu: 250m, memory: 256Mi}
    tolerations: [{key: retiring, operator: Exists, effect: NoExecute, tolerationSeconds: 600}]

steps:
  - nodes: {name: new}

  # Without the NoSchedule taint, worker's replacement could land on the old node again.
  - taint: {old: ["retiring:NoExecute", "retiring:NoSchedule"]}
    expect:
      - {pods: web, evicted: 1, running: 1, onlyOn: new}
      - {pods: worker, onlyOn: old}

  - wait: 11m
    expect:
      - {pods: worker, evicted: 1, running: 1, onlyOn: new}
