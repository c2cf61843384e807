# not-reschedulable relabel: pod/picky: runs now, but a pod that is evicted could not be placed again
nodes:
  - {name: fixed, labels: {disk: ssd, team: a}}
  - {name: pool, labels: {team: a}, autoscale: {min: 0, max: 1}}
pods:
  - {name: picky, nodeSelector: {disk: ssd}}
  - {name: gets-a-new-node, replicas: 1, nodeSelector: {team: a}}
steps:
  - {name: relabel, label: {fixed: [disk-, team-]}}
