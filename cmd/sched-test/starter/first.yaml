# Run it with: sched-test run
# To see it fail, make the zones [a, b].
apiVersion: sched-test/v1
kind: Scenario
name: the web server survives the loss of a zone

# It must also hold when pods are slow to start or stop, and in any order of events.
races: deny

# Six nodes, general-0 to general-5, dealt out over three zones. For your real cluster,
# write a file with `sched-test snapshot` and name it here as `cluster: ../cluster.yaml`.
nodes:
  - name: general
    count: 6
    zones: [a, b, c]
    cpu: 4
    memory: 16Gi

# A Deployment in short form. To test your own files, chart or kustomization,
# put `manifests: ../deploy` in its place.
pods:
  - name: web
    replicas: 3
    requests: {cpu: 500m, memory: 512Mi}
    topologySpreadConstraints:
      - topologyKey: topology.kubernetes.io/zone
        maxSkew: 1
        whenUnsatisfiable: DoNotSchedule
        nodeTaintsPolicy: Honor
        labelSelector: {matchLabels: {app: web}}

expect:
  - pods: deployment/web
    running: 3
    spread: {over: zone, maxSkew: 1}

steps:
  - name: any one zone goes down
    fail: {any: zone}
    expect:
      - {pods: deployment/web, running: 2}
  - name: the lost pod is replaced
    wait: 6m
    expect:
      - {pods: deployment/web, running: 3}

# Plain Kubernetes objects may follow the scenario.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: web
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app: web}}
