# unsimulated start: the scheduler: the scheduler extender at https://extender.example is not simulated
# unsimulated start: pod/other: the scheduler "volcano", which no profile names, is not simulated
# unsimulated start: pod/gang: its pod group or queue (scheduling.x-k8s.io/pod-group) is not simulated
# unsimulated start: database/db: Database is not simulated: it sets replicas, so its controller probably makes pods
# unsimulated start: mutatingwebhookconfiguration/inject: MutatingWebhookConfiguration is not simulated: it may change or refuse pods or nodes
# unsimulated start: namespace/mesh: the injection of a service mesh's sidecar is not simulated
# unsimulated start: namespace/revision: the injection of a service mesh's sidecar is not simulated
# unsimulated start: nodepool/spot: NodePool is not simulated: it has Karpenter make and remove nodes
# unsimulated start: resourcequota/q in mesh: its limit on count/deployments.apps is not simulated
# unsimulated start: runner/ci: Runner is not simulated: it holds a pod template
# unsimulated start: scaledobject/web: spec.triggers[0] is not simulated: the scaler "external" is not known
# unsimulated start: scaledobject/web: the unknown field spec.cooldown is not simulated; did you mean "cooldownPeriod"?
scheduler: {apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, extenders: [{urlPrefix: "https://extender.example"}]}
nodes: {name: n1}
pods:
  - {name: other, schedulerName: volcano}
  - {name: claims, resourceClaims: [{name: gpu, resourceClaimName: gpu}]}
  - {name: gang, labels: {scheduling.x-k8s.io/pod-group: g}}
manifests:
  - {apiVersion: example.com/v1, kind: Database, metadata: {name: db}, spec: {primary: {replicas: 2}}}
  - {apiVersion: example.com/v1, kind: Runner, metadata: {name: ci}, spec: {template: {spec: {containers: [{name: c}]}}}}
  - {apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: tls}, spec: {dnsNames: [a]}}
  - {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu}}
  - {apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: spot}}
  - {apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web}, spec: {scaleTargetRef: {name: web}, cooldown: 5, triggers: [{type: external}]}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: mesh, labels: {istio-injection: enabled}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: revision, labels: {istio.io/rev: stable}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: opted-out, labels: {istio.io/rev: stable, istio-injection: disabled}}}
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: mesh}, spec: {hard: {pods: 5, count/deployments.apps: 1}}}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingWebhookConfiguration
    metadata: {name: inject}
    webhooks: [{name: a.example.com, rules: [{apiGroups: [""], resources: [pods]}]}]
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata: {name: certificates}
    webhooks: [{name: b.example.com, rules: [{apiGroups: [cert-manager.io], resources: ["*/*"]}]}]
