apiVersion: sched-test/v1
kind: Cluster
kubernetes: "1.36"
timing: {pods: "*", start: 5s}
instanceTypes: {name: small, cpu: 2, memory: 8Gi, price: 0.1}
nodes: {name: general, count: 2, zones: [a, b, c], cpu: 4, price: 0.2, labels: {tier: general}}
