package scenariotest

import "fmt"

// writeSnapshot writes the nodes as a real cluster would show them, with a Deployment called live
// that has pods of unequal age on some.
func (w *writer) writeSnapshot() {
	w.nodes = 2 + w.IntN(w.Nodes-1)
	w.linef("cluster:")
	for i := range w.nodes {
		name := fmt.Sprint("pool-", i)
		w.linef("  - {apiVersion: v1, kind: Node, metadata: {name: %s, labels: {agentpool: pool, %s: %[1]s, %[3]s: %s}}, spec: {providerID: '%s'}, "+
			"status: {allocatable: {cpu: 3, memory: 8Gi, pods: 20}, capacity: {cpu: %s}, nodeInfo: {kubeletVersion: %s}}}",
			name, hostLabel, zoneLabel, w.mostly("a", "b"), w.mostly("metal://", "spot://"), w.mostly("4", "8"), w.mostly("v1.37.2", "v1.37.0"))
	}
	const containers = "containers: [{name: main, image: app, resources: {requests: {cpu: 500m}}}]"
	replicas := w.IntN(3)
	w.linef("  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: live}, spec: {replicas: %d, selector: {matchLabels: {app: live}}, "+
		"template: {metadata: {labels: {app: live, tier: all}}, spec: {%s}}}}", replicas, containers)
	for i := range replicas {
		w.linef("  - {apiVersion: v1, kind: Pod, metadata: {name: live-5d8f7-x%d, creationTimestamp: '2026-01-0%sT00:00:00Z', labels: {app: live, tier: all, pod-template-hash: 5d8f7}, "+
			"ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: live-5d8f7, uid: '1', controller: true}]}, spec: {nodeName: %s, %s}}",
			i, w.mostly("1", "9"), w.node(), containers)
	}
}

func (w *writer) mostly(common, rare string) string { return w.oneOf(common, common, common, rare) }
