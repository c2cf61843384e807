# A required affinity is checked when a pod is placed, and never again.
apiVersion: sched-test/v1
kind: Scenario
name: the database runs only on SSD nodes
races: deny

rules: {missing-budget: "off"}

nodes:
  - {name: fast, count: 2, labels: {disktype: ssd}}
  - {name: slow, count: 2, labels: {disktype: hdd}}

pods:
  - name: db
    kind: StatefulSet
    replicas: 2
    requests: {cpu: 250m, memory: 256Mi}
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
            - matchExpressions: [{key: disktype, operator: In, values: [ssd]}]

expect:
  - {pods: db, onlyOn: disktype=ssd}

steps:
  - name: removing the label moves nothing
    label: {fast: disktype-}
    expect:
      - {pods: db, running: 2, evicted: 0, onlyOn: fast}
      - {violation: not-reschedulable}   # a built-in rule sees what is coming

  - name: but a pod that is made again has nowhere to go
    delete: pod/db-1
    expect:
      - {pods: db, running: 1, pending: 1, because: "didn't match Pod's node affinity"}
