# Pairs of objects that differ in as many fields as they can. TestUpdatesAgree moves each field of
# one into the other, and asks both sides whether that update is allowed.
- - &deployment
    apiVersion: apps/v1
    kind: Deployment
    metadata: &meta {name: a, namespace: ns}
    spec:
      replicas: 1
      selector: &selector {matchLabels: {app: a}}
      template: &template
        metadata: {labels: {app: a, tier: x}}
        spec: {containers: [{name: c, image: "a:1"}]}
  - <<: *deployment
    spec:
      replicas: 2
      minReadySeconds: 5
      paused: true
      revisionHistoryLimit: 2
      progressDeadlineSeconds: 90
      strategy: {type: Recreate}
      selector: &otherSelector {matchLabels: {app: a, tier: x}}
      template: &otherTemplate
        metadata: {labels: {app: a, tier: x, more: z}}
        spec: {containers: [{name: c, image: "a:2"}], nodeSelector: {a: b}}
- - {apiVersion: apps/v1, kind: ReplicaSet, metadata: *meta, spec: {replicas: 1, selector: *selector, template: *template}}
  - {apiVersion: apps/v1, kind: ReplicaSet, metadata: *meta, spec: {replicas: 2, minReadySeconds: 5, selector: *otherSelector, template: *otherTemplate}}
- - {apiVersion: apps/v1, kind: DaemonSet, metadata: *meta, spec: {selector: *selector, template: *template}}
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: *meta
    spec: {minReadySeconds: 5, revisionHistoryLimit: 2, updateStrategy: {type: OnDelete}, selector: *otherSelector, template: *otherTemplate}
- - apiVersion: apps/v1
    kind: StatefulSet
    metadata: *meta
    spec:
      serviceName: a
      selector: *selector
      template: *template
      volumeClaimTemplates:
        - metadata: {name: data}
          spec: &claim {accessModes: [ReadWriteOnce], storageClassName: std, resources: {requests: {storage: 1Gi}}}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: *meta
    spec:
      replicas: 2
      serviceName: b
      minReadySeconds: 5
      revisionHistoryLimit: 2
      podManagementPolicy: Parallel
      ordinals: {start: 3}
      updateStrategy: {type: OnDelete}
      persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
      selector: *otherSelector
      template: *otherTemplate
      volumeClaimTemplates:
        - metadata: {name: logs, labels: {chart: v2}, annotations: {backup: daily}}
          spec: &otherClaim
            accessModes: [ReadWriteMany]
            storageClassName: fast
            volumeMode: Block
            volumeAttributesClassName: gold
            selector: {matchLabels: {a: b}}
            dataSource: {kind: PersistentVolumeClaim, name: seed}
            resources: {requests: {storage: 2Gi}, limits: {storage: 9Gi}}
- - &job
    apiVersion: batch/v1
    kind: Job
    metadata: *meta
    spec:
      parallelism: 1
      completions: 2
      template: &jobTemplate
        spec: {restartPolicy: Never, containers: [{name: c, image: "a:1"}]}
  - <<: *job
    spec:
      parallelism: 3
      completions: 3
      completionMode: Indexed
      activeDeadlineSeconds: 60
      backoffLimit: 2
      backoffLimitPerIndex: 1
      maxFailedIndexes: 1
      podReplacementPolicy: Failed
      podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
      successPolicy: {rules: [{succeededCount: 1}]}
      managedBy: example.com/queue
      template: &otherJobTemplate
        metadata: {labels: {a: b}, annotations: {c: d}}
        spec:
          restartPolicy: Never
          nodeSelector: {a: b}
          tolerations: [{key: a, operator: Exists}]
          schedulingGates: [{name: wait}]
          priorityClassName: high
          affinity:
            nodeAffinity: &nodeAffinity
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]
            podAntiAffinity: &antiAffinity
              requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: *selector}]
          containers: [{name: c, image: "a:2", args: [x], resources: {requests: {cpu: "1"}}}]
- - {<<: *job, spec: {suspend: true, template: *jobTemplate}}
  - {<<: *job, spec: {suspend: true, template: *otherJobTemplate}}
- - {<<: *job, spec: {manualSelector: true, selector: *selector, template: {<<: *jobTemplate, metadata: {labels: {app: a, tier: x}}}}}
  - {<<: *job, spec: {manualSelector: true, suspend: true, selector: *otherSelector, template: {<<: *jobTemplate, metadata: {labels: {app: a, tier: x}}}}}
- - {apiVersion: batch/v1, kind: CronJob, metadata: *meta, spec: {schedule: "@daily", jobTemplate: {spec: {template: *jobTemplate}}}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: *meta
    spec: {schedule: "@hourly", suspend: true, concurrencyPolicy: Forbid, jobTemplate: {spec: {completions: 2, template: *otherJobTemplate}}}
- - {apiVersion: v1, kind: Pod, metadata: *meta, spec: {activeDeadlineSeconds: 90, containers: [{name: c, image: "a:1"}]}}
  - apiVersion: v1
    kind: Pod
    metadata: {<<: *meta, labels: {a: b}}
    spec:
      activeDeadlineSeconds: 60
      terminationGracePeriodSeconds: 5
      restartPolicy: Never
      serviceAccountName: robot
      schedulerName: other
      priorityClassName: high
      hostPID: true
      nodeSelector: {a: b}
      tolerations: [{key: a, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]
      affinity: {nodeAffinity: *nodeAffinity, podAntiAffinity: *antiAffinity}
      topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]
      volumes: [{name: v, emptyDir: {}}]
      initContainers: [{name: i, image: "i:1"}]
      containers: [{name: c, image: "a:2", args: [x], env: [{name: A, value: b}], resources: {requests: {cpu: "1"}}}]
- - {apiVersion: v1, kind: Pod, metadata: *meta, spec: {schedulingGates: [{name: wait}], nodeSelector: {a: c}, containers: [{name: c, image: "a:1"}]}}
  - apiVersion: v1
    kind: Pod
    metadata: *meta
    spec:
      schedulingGates: [{name: wait}, {name: quota}]
      nodeSelector: {a: b, d: e}
      affinity: {nodeAffinity: *nodeAffinity, podAntiAffinity: *antiAffinity}
      containers: [{name: c, image: "a:1"}]
- - {apiVersion: v1, kind: Node, metadata: {name: a}, spec: {podCIDR: 10.0.0.0/24, providerID: "x://a"}}
  - {apiVersion: v1, kind: Node, metadata: {name: a, labels: {a: b}}, spec: {podCIDR: 10.0.1.0/24, providerID: "x://b", unschedulable: true}}
- - {apiVersion: v1, kind: Service, metadata: *meta, spec: {ports: [{port: 80}], selector: {app: a}}}
  - {apiVersion: v1, kind: Service, metadata: *meta, spec: {ports: [{port: 81}], selector: {app: b}}}
- - {apiVersion: v1, kind: Service, metadata: *meta, spec: {clusterIP: 10.96.0.1, ports: [{port: 80}]}}
  - {apiVersion: v1, kind: Service, metadata: *meta, spec: {clusterIP: None, ports: [{port: 80}]}}
- - {apiVersion: v1, kind: Service, metadata: *meta, spec: {type: LoadBalancer, clusterIP: 10.96.0.1, ports: [{port: 80}]}}
  - {apiVersion: v1, kind: Service, metadata: *meta, spec: {type: LoadBalancer, clusterIP: 10.96.0.2, loadBalancerClass: example.com/lb, ports: [{port: 80}]}}
- - {apiVersion: v1, kind: ResourceQuota, metadata: *meta, spec: {hard: {pods: "1"}}}
  - apiVersion: v1
    kind: ResourceQuota
    metadata: *meta
    spec: {hard: {pods: "2"}, scopes: [BestEffort], scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: Exists}]}}
- - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: *meta, spec: *claim}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: *meta, spec: *otherClaim}
- - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: *meta, spec: {<<: *claim, volumeName: one}}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: *meta, spec: {<<: *otherClaim, volumeName: two}}
- - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: a}
    spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: a.example.com, volumeHandle: a}}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: a}
    spec:
      accessModes: [ReadWriteMany]
      capacity: {storage: 2Gi}
      storageClassName: fast
      volumeMode: Block
      mountOptions: [ro]
      volumeAttributesClassName: gold
      persistentVolumeReclaimPolicy: Delete
      nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}
      csi: {driver: b.example.com, volumeHandle: b, fsType: xfs, controllerExpandSecretRef: {name: s, namespace: ns}}
- - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, provisioner: a.example.com}
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: {name: a}
    provisioner: b.example.com
    parameters: {type: gp3}
    reclaimPolicy: Retain
    mountOptions: [ro]
    allowVolumeExpansion: true
    volumeBindingMode: WaitForFirstConsumer
    allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a]}]}]
- - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: a.example.com}, spec: {}}
  - apiVersion: storage.k8s.io/v1
    kind: CSIDriver
    metadata: {name: a.example.com}
    spec: {attachRequired: false, podInfoOnMount: true, storageCapacity: true, fsGroupPolicy: File, requiresRepublish: true, volumeLifecycleModes: [Ephemeral]}
- - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: a}, spec: {drivers: [{name: a.example.com, nodeID: a}]}}
  - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: a}, spec: {drivers: [{name: a.example.com, nodeID: b, topologyKeys: [zone], allocatable: {count: 3}}]}}
- - {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: *meta, storageClassName: a, capacity: 1Gi}
  - {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: *meta, storageClassName: b, capacity: 2Gi, maximumVolumeSize: 1Gi, nodeTopology: *selector}
- - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: a}, handler: a}
  - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: a}, handler: b, overhead: {podFixed: {cpu: "1"}}, scheduling: {nodeSelector: {a: b}}}
- - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: a}, value: 1}
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: a}, value: 2, globalDefault: true, description: b, preemptionPolicy: Never}
