# `any` tries every zone. Later steps call the nodes that it took `picked`.
apiVersion: sched-test/v1
kind: Scenario
name: the API survives the loss of any zone, and is whole again in six minutes
races: deny

cluster: ../basics/deploy/production.yaml
manifests: ../basics/deploy/api.yaml

steps:
  - name: a zone goes down
    fail: {any: zone}
    expect:
      - {pods: api, running: 4}

  - name: nothing moves while the default toleration lasts
    wait: 4m
    expect:
      - {pods: api, running: 4, evicted: 0}

  - name: then the pods are replaced in the other zones
    wait: 2m
    expect:
      - {pods: api, running: 6, evicted: 2, neverOn: picked}
