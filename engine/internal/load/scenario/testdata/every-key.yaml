apiVersion: sched-test/v1
kind: Scenario
name: every key
description: Read, never run.
cluster: {apiVersion: v1, kind: Node, metadata: {name: old}}
nodes:
  - {name: general, count: 3, zones: [a, b], cpu: 0.5, memory: 1Gi, pods: 8, labels: {version: 1.10, spot: yes}}
  - name: gpu
    zone: 1
    resources: {nvidia.com/gpu: 4}
    taints: ["dedicated=gpu:NoSchedule", {key: slow, value: "true", effect: PreferNoSchedule}]
    images: {trainer: 900Mi}
    unschedulable: true
  - {name: burst, like: gpu, autoscale: {min: 1, max: 5, bootTime: 2m}}
pods:
  - {name: web, namespace: shop, replicas: 2, labels: {tier: 1}, annotations: {a: b}, strategy: Recreate, image: "web:1", requests: {cpu: 1}, limits: {cpu: 2}}
  - {name: agent, kind: DaemonSet, tolerations: {key: gpu, value: yes}}
manifests:
  - {path: api.yaml, namespace: shop}
  - {kustomize: overlay, namespace: shop}
  - helm: {chart: chart, release: r, namespace: shop, values: [prod.yaml], set: {a.b: 1}, kubeVersion: "1.36", apiVersions: [x.io/v1]}
scheduler: {apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration}
workloads: {CloneSet.apps.kruise.io: Deployment}
mutate: {pods: web, namespace: shop, patch: {spec: {priorityClassName: high}}}
policies: rules
rules: {one-zone: off, no-budget: deny}
golden: false
expect:
  - {pods: [deploy/web, {labels: tier}], except: web-0, each: workload, namespace: shop, optional: true, onlyOn: general, neverOn: "!spot"}
  - {pods: web, running: ">=2", pending: 0, total: all, evicted: 1, preempted: "<1", minRunning: 1, maxRunning: 3, headroom: 4, because: taint}
  - {pods: web, spread: {over: zone, maxSkew: 1, minDomains: 2, maxPerDomain: 3, among: general}}
  - {pods: web, near: {pods: agent}, apartFrom: {pods: db, namespace: data, over: zone}, requests: {cpu: 1}, recommended: {memory: "<1Gi"}}
  - {nodes: general, count: 3}
  - {violation: one-zone, count: ">0"}
steps:
  - {name: first, namespace: shop, apply: api.yaml, expect: {blocked: true, because: quota}}
  - pods: {name: batch, kind: Job, replicas: 4}
  - nodes: {name: extra}
  - patch: {deploy/web: {spec: {paused: true}}}
  - delete: pod/web-*
  - scale: {deployment/web: 5, "*": max}
  - restart: deployment/web
  - trigger: cronjob/report
  - complete: job/batch
  - label: {general: [disk=ssd, spot-]}
  - taint: {gpu: ["a=b:NoExecute", dedicated-]}
  - cordon: gpu
  - uncordon: gpu
  - drain: {any: zone, among: general}
  - replace: general
  - remove: [picked, gpu]
  - fail: {any: node}
  - recover: picked
  - usage: {deployment/web: {cpu: 700m, each: {memory: 200Mi}}}
  - wait: 1d5m
