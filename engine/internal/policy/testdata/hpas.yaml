# hpa-unscalable-target start: horizontalpodautoscaler/agent: its target is a DaemonSet, which cannot scale
# hpa-memory-only start: horizontalpodautoscaler/web: memory is its only metric
# hpa-short-scale-down start: horizontalpodautoscaler/web: its scale-down window is 60s, under the default of 300s
# hpa-without-request start: horizontalpodautoscaler/web: targets memory utilization, but the container c requests no memory
# hpa-with-fixed-replicas start: horizontalpodautoscaler/web: its target also sets replicas: 2, which each apply restores
# hpa-and-vpa-conflict start: horizontalpodautoscaler/web: scales on memory, which the VPA web also adjusts
# vpa-outgrows-nodes start: verticalpodautoscaler/fine: lets a pod request 9000m of cpu, and the largest node has 4000m
# vpa-outgrows-nodes start: verticalpodautoscaler/web: has no cap on cpu and memory, so a pod could outgrow every node
nodes: {name: n1}
pods:
  - {name: agent, kind: DaemonSet, requests: {cpu: 100m}}
  - {name: fine, replicas: 1, requests: {cpu: 100m}}
  - {name: capped, replicas: 1}
manifests:
  - {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: agent}, spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: DaemonSet, name: agent}}}
  - {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: fine}, spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: fine}}}
  - {apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: web}, spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}
  - apiVersion: autoscaling.k8s.io/v1
    kind: VerticalPodAutoscaler
    metadata: {name: fine}
    spec:
      targetRef: {apiVersion: apps/v1, kind: Deployment, name: capped}
      resourcePolicy: {containerPolicies: [{containerName: "*", maxAllowed: {cpu: 9, memory: 1Gi}}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 2
      selector: {matchLabels: {app: web}}
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: c, image: i}]}}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: web}
    spec:
      maxReplicas: 3
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
      metrics: [{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 80}}}]
      behavior: {scaleDown: {stabilizationWindowSeconds: 60}}
