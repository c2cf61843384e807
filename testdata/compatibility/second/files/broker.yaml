apiVersion: queues.example.com/v1
kind: Broker
metadata: {name: orders}
spec: {replicas: 2}
