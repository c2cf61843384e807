# missing-reference start: pod/a: the PriorityClass "hihg" does not exist; did you mean "high"?
# missing-reference start: pod/b: the RuntimeClass "gvisor" does not exist
# missing-reference start: pod/c: the PersistentVolumeClaim "logs" does not exist
# missing-reference start: pod/d in shop: the ServiceAccount "shp" does not exist; did you mean "shop"?
# missing-reference start: pod/e: the ConfigMap "shop-config" does not exist; did you mean "shop", which no pod needs?
# missing-reference start: persistentvolumeclaim/data: the StorageClass "fast" does not exist
# missing-reference start: horizontalpodautoscaler/web: the Deployment "wbe" does not exist; did you mean "web"?
nodes: {name: n1}
pods:
  - {name: a, priorityClassName: hihg}
  - {name: b, runtimeClassName: gvisor}
  - {name: c, volumes: [{name: v, persistentVolumeClaim: {claimName: logs}}]}
  - {name: d, namespace: shop, serviceAccountName: shp}
  - {name: e, containers: [{name: main, envFrom: [{configMapRef: {name: shop-config}}]}]}
  - {name: f, containers: [{name: main, envFrom: [{configMapRef: {name: blog}}, {configMapRef: {name: blog-ca}}]}]}
  - {name: web, replicas: 1, priorityClassName: system-node-critical, serviceAccountName: made-elsewhere}
manifests:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: shop}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: blog}}
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: shop, namespace: shop}}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: wbe}}}
