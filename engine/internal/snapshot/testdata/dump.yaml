# Each SECRET marks something that a snapshot must not hold.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: n1
      uid: SECRET
      labels: {topology.kubernetes.io/zone: a}
      annotations: {alpha.kubernetes.io/provided-node-ip: SECRET, cluster-autoscaler.kubernetes.io/scale-down-disabled: "true"}
    spec: {podCIDR: SECRET, providerID: SECRET, taints: [{key: gpu, effect: NoSchedule}]}
    status:
      allocatable: {cpu: "4", memory: 8Gi, pods: "110"}
      addresses: [{type: InternalIP, address: SECRET}]
      nodeInfo: {machineID: SECRET}
      images: [{names: [web:1], sizeBytes: 9}, {names: [api:1], sizeBytes: 5}]
      conditions:
        - {type: MemoryPressure, status: "False"}
        - {type: Ready, status: "True", message: SECRET, lastHeartbeatTime: "2026-01-02T03:04:05Z"}
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
      namespace: shop
      creationTimestamp: "2026-01-01T00:00:00Z"
      annotations: {kubectl.kubernetes.io/last-applied-configuration: SECRET, sched-test/ignore: single-node}
      managedFields: [{manager: SECRET}]
    spec:
      replicas: 1
      selector: {matchLabels: {app: web}}
      template: &template
        metadata:
          labels: {app: web}
          annotations: {vault.hashicorp.com/role: SECRET}
        spec: &spec
          imagePullSecrets: [{name: SECRET}]
          hostAliases: [{ip: SECRET}]
          dnsConfig: {nameservers: [SECRET]}
          initContainers: [{name: init, image: init:1, command: [SECRET], restartPolicy: Always}]
          containers:
            - name: main
              image: web:1
              args: [SECRET]
              env: [{name: TOKEN, value: SECRET}]
              ports: [{containerPort: 80, hostPort: 8080}, {containerPort: 81}]
              livenessProbe: {httpGet: {port: 80, httpHeaders: [{name: Authorization, value: SECRET}]}}
              lifecycle: {preStop: {exec: {command: [SECRET]}}}
              resources: {requests: {cpu: 500m}}
          volumes:
            - {name: data, persistentVolumeClaim: {claimName: data}}
            - {name: keys, secret: {secretName: SECRET}}
            - {name: share, nfs: {server: SECRET, path: /}}
            - {name: store, csi: {driver: store.example.com, volumeAttributes: {key: SECRET}}}
            - {name: ceph, rbd: {monitors: [SECRET], image: disk}}
    status: {conditions: [{type: Available, status: "True", message: SECRET}]}
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata: {name: web-now, namespace: shop, ownerReferences: &ofWeb [{apiVersion: apps/v1, kind: Deployment, name: web, uid: SECRET, controller: true}]}
    spec: {replicas: 1, selector: {matchLabels: {app: web}}, template: *template}
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata: {name: web-before, namespace: shop, ownerReferences: *ofWeb}
    spec: {replicas: 0, selector: {matchLabels: {app: web}}, template: *template}
  - apiVersion: v1
    kind: Pod
    metadata: {name: web-now-x, namespace: shop, labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-now, controller: true}]}
    spec:
      <<: *spec
      nodeName: n1
      priority: 0
      ephemeralContainers: [{name: debug, command: [SECRET]}]
    status: {phase: Running, podIP: SECRET, hostIP: SECRET, startTime: "2026-01-01T00:00:01Z", conditions: [{type: Ready, status: "False", message: SECRET}]}
  - {apiVersion: v1, kind: Pod, metadata: {name: finished, namespace: shop}, spec: *spec, status: {phase: Succeeded}}
  - apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: canary, namespace: shop}
    spec:
      selector: {matchLabels: {app: web}}
      template: *template
      strategy: {canary: {maxSurge: 1, steps: [{analysis: {args: [{name: token, value: SECRET}]}}]}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: nightly, namespace: shop}
    spec:
      schedule: "@daily"
      jobTemplate:
        metadata: {annotations: {note: SECRET}}
        spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: job:1, args: [SECRET]}]}}}
  - {apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}, spec: {selector: {app: web}, clusterIP: SECRET, externalIPs: [SECRET]}}
  - {apiVersion: v1, kind: Secret, metadata: {name: SECRET, namespace: shop}, stringData: {a: SECRET}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: SECRET, namespace: shop}, data: {a: SECRET}}
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: web, namespace: shop, annotations: {eks.amazonaws.com/role-arn: SECRET}}, secrets: [{name: SECRET}]}
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: disk.example.com, parameters: {password: SECRET}, mountOptions: [SECRET]}
  - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: n1}, spec: {drivers: [{name: disk.example.com, nodeID: SECRET, allocatable: {count: 8}}]}}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: disk}
    spec:
      capacity: {storage: 1Gi}
      accessModes: [ReadWriteOnce]
      claimRef: {namespace: shop, name: data, uid: SECRET}
      csi: {driver: disk.example.com, volumeHandle: SECRET, volumeAttributes: {server: SECRET}}
    status: {phase: Bound}
  - {apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: spot}, spec: {limits: {cpu: 8}, template: {metadata: {annotations: {note: SECRET}}, spec: {nodeClassRef: {name: default}}}}}
  - {apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: default}, spec: {role: SECRET, userData: SECRET, kubelet: {maxPods: 110}}, status: {subnets: [{id: SECRET, zone: a}]}}
  - {apiVersion: example.com/v1, kind: Database, metadata: {name: db, namespace: shop}, spec: {replicas: SECRET, password: SECRET}}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingWebhookConfiguration
    metadata: {name: mesh}
    webhooks: [{name: inject.example.com, clientConfig: {url: SECRET}, rules: [{resources: [pods]}]}]
  - apiVersion: autoscaling.k8s.io/v1
    kind: VerticalPodAutoscaler
    metadata: {name: web, namespace: shop}
    spec: {targetRef: {kind: Deployment, name: web}}
    status: {conditions: [{message: SECRET}], recommendation: {containerRecommendations: [{containerName: main, target: {cpu: 300m}}]}}
