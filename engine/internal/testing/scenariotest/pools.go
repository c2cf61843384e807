package scenariotest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Pools is the text of a roomy scenario whose workloads mostly keep to a pool each, and of which one
// step expects more than counts. The ties of one workload may or may not reach another.
func Pools(seed uint64) string {
	w := &writer{Rand: rand.New(rand.NewPCG(seed, 4))}
	w.linef("cluster:")
	for i := range 5 {
		images := ""
		if w.oneIn(12) {
			images = ", images: [{names: ['app:latest'], sizeBytes: 900000000}]"
		}
		w.linef("  - {apiVersion: v1, kind: Node, metadata: {name: n%d, labels: {pool: p%d, %s: n%[1]d, %[4]s: %c}}, status: {allocatable: {cpu: 16, memory: 4Gi, pods: 20}%[6]s}}",
			i, min(i/2, 1), hostLabel, zoneLabel, 'a'+i%2, images)
	}
	shown := w.oneIn(2)
	if shown {
		w.writeShownReplicas()
	}
	// With one pool, both workloads keep to the first two nodes.
	pools, nodes := 2, 5
	if !shown && w.oneIn(3) {
		pools, nodes = 1, 2
	}
	w.linef("manifests:")
	for i := range 2 {
		if i == 0 || !shown {
			w.linef("  - %s", w.pooledWorkload(i, i%pools))
		}
	}
	if w.oneIn(2) {
		w.object("policy/v1", "PodDisruptionBudget", "budget", fmt.Sprintf("spec: {maxUnavailable: %d, selector: {matchLabels: {%s}}}", 1+w.IntN(2), w.oneOf("app: w1", "tier: all")))
	}
	served := w.oneIn(4)
	if served {
		w.object("v1", "Service", "all", "spec: {selector: {tier: all}, ports: [{port: 80}]}")
	}
	if w.oneIn(8) {
		w.object("v1", "ResourceQuota", "quota", fmt.Sprintf("spec: {hard: {pods: %d}}", 4+w.IntN(5)))
	}
	node := fmt.Sprint("n", w.IntN(nodes))
	w.linef("steps:")
	if w.oneIn(4) {
		w.linef("  - %s", w.oneOf("scale: {w1: 1}", "restart: w0", "drain: n4"))
	}
	w.linef("  - %s", w.oneOf("restart: w1", "restart: w1", "restart: w0", "scale: {w1: 1}", "drain: "+node, "drain: n2", "drain: [n2, n3]", "remove: "+node, "replace: "+node, "wait: 1s",
		"drain: {any: node}", "replace: [n1, n2]", "scale: {w1: 3}", "fail: "+node+"\n  - wait: 10m"))
	w.linef("    expect: {pods: %s, total: '>=0', %s}", w.oneOf("w1", "w1", "w1", "w0", "tier=all"), w.oneOf(
		fmt.Sprint("minRunning: ", 1+w.IntN(2)), "minRunning: 2", fmt.Sprint("maxRunning: ", 2+w.IntN(2)), fmt.Sprint("evicted: ", w.IntN(2)),
		"neverOn: "+node, "neverOn: "+node, "neverOn: n3", "onlyOn: "+zoneLabel+"=a", "spread: {over: "+w.oneOf("zone", "node")+", maxPerDomain: 1}", "apartFrom: {pods: w0, over: zone}",
		"spread: {over: zone, minDomains: 2}", "spread: {over: "+w.oneOf("zone", "node")+", minDomains: 2}"))
	if served && w.oneIn(2) {
		w.linef("  - delete: service/all")
	}
	return w.text.String()
}

func (w *writer) writeShownReplicas() {
	spec := w.pooledPodSpec(1)
	w.linef("  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: w1}, spec: {replicas: 2, selector: {matchLabels: {app: w1}}, "+
		"template: {metadata: {labels: {app: w1, tier: all}}, spec: {%s}}}}", spec)
	for i := range 2 {
		w.linef("  - {apiVersion: v1, kind: Pod, metadata: {name: w1-5d8f7-x%d, labels: {app: w1, tier: all, pod-template-hash: 5d8f7}, "+
			"ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: w1-5d8f7, uid: '1', controller: true}]}, spec: {nodeName: n%d, %s}}", i, 2+w.IntN(2), spec)
	}
}

func (w *writer) pooledWorkload(i, pool int) string {
	kind, replicas := w.oneOf("Deployment", "Deployment", "StatefulSet"), 1+w.IntN(2)
	strategy := ""
	if kind == "Deployment" {
		strategy = w.oneOf("", "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}, ", "strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 1}}, ")
	}
	return fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {name: w%d}, spec: {%sreplicas: %d, selector: {matchLabels: {app: w%[2]d}}, "+
		"template: {metadata: {labels: {app: w%[2]d, tier: all}}, spec: {%[5]s}}}}", kind, i, strategy, replicas, w.pooledPodSpec(pool))
}

func (w *writer) pooledPodSpec(pool int) string {
	fields := []string{"containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]"}
	if !w.oneIn(5) {
		fields = append(fields, fmt.Sprintf("nodeSelector: {pool: p%d}", pool))
	}
	if w.oneIn(10) {
		fields = append(fields, "priorityClassName: system-cluster-critical")
	}
	term := fmt.Sprintf("labelSelector: {matchLabels: {app: w%d}}, topologyKey: %s", w.IntN(2), w.oneOf(zoneLabel, zoneLabel, hostLabel))
	switch w.IntN(8) {
	case 0:
		fields = append(fields, "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, "+term+"}]")
	case 1, 2:
		fields = append(fields, "affinity: {"+w.oneOf("podAffinity", "podAntiAffinity")+": {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, podAffinityTerm: {"+term+"}}]}}")
	case 3:
		fields = append(fields, "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{"+term+"}]}}")
	}
	return strings.Join(fields, ", ")
}
