apiVersion: v1
kind: Pod
metadata: {name: db}
spec:
  resources: {requests: {cpu: "16", memory: 1Gi}}
  containers: [{name: main, image: db}]
