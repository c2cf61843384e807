# Every key of a step and of an expectation. It is read, and never run.
apiVersion: sched-test/v1
kind: Scenario
expect:
- {pods: [web, db], except: web-0, name: all, namespace: shop, optional: true, each: workload}
- {pods: web, running: 1, pending: 1, total: 2, evicted: 0, preempted: 0, minRunning: 1, maxRunning: 2, because: cpu}
- {pods: web, onlyOn: a, neverOn: b, spread: {over: zone, maxSkew: 1, among: pool}}
- {pods: web, near: {pods: cache, over: zone}, apartFrom: {pods: db, over: region}}
- {pods: web, requests: {cpu: 1}, recommended: {cpu: 1}, headroom: 1}
- {nodes: pool, count: 1}
- {cost: "<=5"}
- {blocked: true, because: budget}
- {violation: some-rule}
steps:
- apply: {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
- pods: {name: web}
- nodes: {name: pool, count: 2}
- patch: {deploy/web: {spec: {paused: true}}}
- delete: pod/web-0
- scale: {web: 2}
- restart: web
- trigger: report
- complete: job/report
- label: {a: disk=ssd}
- taint: {a: "gpu:NoSchedule"}
- cordon: a
- uncordon: a
- drain: {any: zone, among: pool}
- replace: pool
- remove: {any: node}
- fail: [a, b]
- recover: picked
- usage: {web: {cpu: 1}}
- wait: 1m
