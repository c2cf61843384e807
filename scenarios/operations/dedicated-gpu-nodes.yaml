# A dedicated pool takes two things: a taint that keeps others out, and something that sends
# its own pods there. A toleration only admits them; here the GPU request sends them.
apiVersion: sched-test/v1
kind: Scenario
name: only training runs on the GPU nodes
races: deny

rules: {missing-budget: "off"}

nodes:
  - {name: general, count: 2, cpu: 2}
  - name: gpu
    count: 2
    cpu: 16
    resources: {nvidia.com/gpu: 2}
    taints: ["nvidia.com/gpu:NoSchedule"]

pods:
  - {name: web, replicas: 2, requests: {cpu: 1, memory: 1Gi}}
  - name: training
    kind: Job
    replicas: 3
    limits: {cpu: 4, memory: 4Gi, nvidia.com/gpu: 1}
    tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]

expect:
  - {pods: training, onlyOn: gpu}
  - {pods: "*", except: training, neverOn: gpu}

steps:
  - name: web waits rather than spill onto idle GPU nodes
    scale: {deployment/web: 5}
    expect:
      - {pods: web, running: 4, pending: 1, neverOn: gpu, because: untolerated taint}
