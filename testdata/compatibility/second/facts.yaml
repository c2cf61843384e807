apiVersion: sched-test/v1
kind: Scenario
name: rules read the facts
policies: files/facts.rego
golden: true
scheduler: {apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration}
nodes:
  - name: gpu
    zone: a
    price: 1
    resources: {nvidia.com/gpu: 1}
    labels: {disk: ssd, node-role.kubernetes.io/control-plane: ""}
    taints: [gpu=yes:NoSchedule]
steps:
  - usage: {deployment/web: {cpu: 500m, memory: 1Gi}}
  - wait: 2h
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {team: shop}, annotations: {note: frozen}}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      tolerations: [{key: gpu, value: "yes"}]
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: disk, operator: In, values: [sdd]}]}}]
        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 1, podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: cache}}}}
      containers: [{name: main, image: web, resources: {requests: {cpu: 500m, memory: 1Gi, ephemeral-storage: 100}}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 40
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]
---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: web}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  updatePolicy: {updateMode: Initial}
  resourcePolicy: {containerPolicies: [{containerName: "*", controlledResources: [memory], maxAllowed: {memory: 2Gi}}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: queues.example.com/v1
kind: Broker
metadata: {name: orders}
spec: {replicas: 2}
