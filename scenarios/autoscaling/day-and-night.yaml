apiVersion: sched-test/v1
kind: Scenario
name: the shop scales through a day and a night, and its nodes with it
races: deny
description: >-
  Taints keep the shop and the nightly batch in pools of their own. By day an HPA adds pods and the
  online pool grows to hold them. By night it shrinks, and the batch pool rises from zero for one job.

nodes:
  - name: online
    zones: [a, b]
    cpu: 4
    labels: {tier: online}
    taints: [tier=online:NoSchedule]
    autoscale: {min: 2, max: 6}
  - name: batch
    cpu: 8
    labels: {tier: batch}
    taints: [tier=batch:NoSchedule]
    autoscale: {min: 0, max: 4, bootTime: 3m}

pods:
  - name: shop
    replicas: 2
    requests: {cpu: 1500m, memory: 2Gi}
    priorityClassName: online
    nodeSelector: {tier: online}
    tolerations: [{key: tier, value: online}]
  - name: thumbnails # uses what the shop leaves over, and is worth no node of its own
    replicas: 2
    requests: {cpu: 2, memory: 1Gi}
    priorityClassName: spare-time
    nodeSelector: {tier: online}
    tolerations: [{key: tier, value: online}]

expect:
  - {pods: [shop, thumbnails], onlyOn: online}
  - {nodes: batch, count: 0}

steps:
  - name: morning
    usage: {deployment/shop: {cpu: 3600m, each: {memory: 1Gi}}}
  - name: the shop takes the spare room at once
    wait: 4h
    expect:
      - {pods: shop, running: 4}
      - {pods: thumbnails, preempted: 2, pending: 2}
      - {nodes: online, count: 2}

  - name: noon
    usage: {deployment/shop: {cpu: 7200m, each: {memory: 1Gi}}}
  - name: the online pool grows for the rest
    wait: 8h
    expect:
      - {pods: shop, running: 8, minRunning: 4}
      - {nodes: online, count: 4}

  - name: evening
    usage: {deployment/shop: {cpu: 1, each: {memory: 1Gi}}}
  - name: the pods go, and then the nodes
    wait: 4h
    expect:
      - {pods: shop, running: 2, minRunning: 1}
      - {nodes: online, count: 2}

  - name: midnight
    trigger: cronjob/reports
  - name: the batch pool rises from zero
    wait: 2h
    expect:
      - {pods: cronjob/reports, running: 4, onlyOn: batch}
      - {nodes: batch, count: 2}

  - complete: job/reports-*
  - name: and is gone by dawn
    wait: 6h
    expect:
      - {nodes: batch, count: 0}
      - {pods: shop, running: 2, recommended: {memory: "<1200Mi"}}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: online}
value: 1000
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: spare-time}
value: -100
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  minReplicas: 2
  maxReplicas: 12
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}
---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: shop}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  updatePolicy: {updateMode: "Off"}
  resourcePolicy:
    containerPolicies: [{containerName: "*", controlledResources: [memory]}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: shop}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app: shop}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: reports}
spec:
  schedule: "0 0 * * *"
  jobTemplate:
    spec:
      parallelism: 4
      template:
        spec:
          restartPolicy: Never
          nodeSelector: {tier: batch}
          tolerations: [{key: tier, value: batch}]
          containers:
            - {name: reports, image: reports, resources: {requests: {cpu: 4, memory: 4Gi}}}
