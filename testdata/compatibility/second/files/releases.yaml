apiVersion: sched-test/v1
kind: Manifests
manifests:
  - helm: {chart: chart, release: till, namespace: shop, set: {cpu: 2}}
  - helm: {chart: chart, release: search, namespace: catalog}
