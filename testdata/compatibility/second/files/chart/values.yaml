cpu: 1
