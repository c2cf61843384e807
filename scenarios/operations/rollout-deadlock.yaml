# The first deploy works and the second hangs. With three replicas the default maxUnavailable of 25%
# rounds down to 0, so a new pod must start before an old one stops, and no node is free for it.
apiVersion: sched-test/v1
kind: Scenario
name: one replica per node leaves no room to roll
races: deny

rules: {missing-budget: "off"}

nodes:
  - {name: node, count: 3}

pods:
  - name: proxy
    replicas: 3
    containers:
      - name: proxy
        image: example.com/proxy:2
        ports: [{containerPort: 443, hostPort: 443}]
        resources: {requests: {cpu: 250m, memory: 128Mi}}

expect:
  - {pods: proxy, running: 3}
  - {violation: rollout-deadlock}   # a built-in rule sees it before any rollout

steps:
  - restart: deployment/proxy
    expect:
      - {blocked: true}   # without this line the stuck rollout fails the scenario
      - {pods: proxy, running: 3, pending: 1, because: "didn't have free ports"}

  - name: letting one old pod stop first ends the deadlock
    patch: {deployment/proxy: {spec: {strategy: {rollingUpdate: {maxUnavailable: 1}}}}}
    expect:
      - {pods: proxy, running: 3, total: 3, minRunning: 2}
