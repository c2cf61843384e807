apiVersion: sched-test/v1
kind: Scenario
description: With no word of the cluster's devices, claims are named as unsimulated and do not hold a pod back.
nodes: {name: a}
pods: {name: train, resourceClaims: [{name: card, resourceClaimTemplateName: one}]}
expect: [{pods: train, running: 1}, {violation: unsimulated}]
