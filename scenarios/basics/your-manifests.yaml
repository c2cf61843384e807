# Test the files that you deploy. A source may also be a folder, a kustomization or a chart.
apiVersion: sched-test/v1
kind: Scenario
name: the API spreads evenly over the zones, before and after a rollout
races: deny

cluster: deploy/production.yaml
manifests: deploy/api.yaml

expect:
  - {pods: deployment/api, running: 6, spread: {over: zone, maxSkew: 0}}

steps:
  - restart: deployment/api
    namespace: shop
    expect:
      - {pods: deployment/api, running: 6, minRunning: 5, maxRunning: 8, spread: {over: zone, maxSkew: 0}}
