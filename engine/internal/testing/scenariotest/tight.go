package scenariotest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Tight is the text of a scenario that is near the edge of fitting, with what bounds have to reckon with.
func Tight(seed uint64) string {
	w := &writer{Rand: rand.New(rand.NewPCG(seed, 3)), volumes: true}
	w.nodes = 3 + w.IntN(3)
	w.linef("arrival: %s", w.mostly("in-order", "together"))
	w.writeShownPool()
	if w.oneIn(8) {
		w.linef("nodes: {name: spare, count: 2, zones: [a], cpu: 2, autoscale: {min: %s, max: 3}}", w.oneOf("1", "2"))
	}
	if w.oneIn(10) {
		w.linef("timing: {pods: '*', start: 10s}")
	}
	w.linef("manifests:")
	for range 1 + w.IntN(2) {
		w.linef("  - %s", w.tightWorkload())
	}
	w.writeTightSetting()
	w.linef("expect: %s\nsteps:", w.tightExpectation())
	for range 1 + w.IntN(3) {
		step := w.tightStep()
		if strings.HasPrefix(step, "fail") {
			w.linef("  - %s", step)
			step = "wait: " + w.oneOf("305s", "1h", "1h")
		}
		w.linef("  - %s\n    expect: %s", step, w.tightExpectation())
	}
	return w.text.String()
}

// writeShownPool writes a snapshot with a Deployment called live.
func (w *writer) writeShownPool() {
	w.linef("cluster:")
	zones, cpu, pods, limit := 1+w.IntN(3), 2+w.IntN(4), w.mostly("20", "2"), w.oneOf("", "", "1", "2")
	for i := range w.nodes {
		name := fmt.Sprint("pool-", i)
		w.linef("  - {apiVersion: v1, kind: Node, metadata: {name: %s, labels: {agentpool: pool, %s: %[1]s, %[3]s: %c}}, status: {allocatable: {cpu: %d, memory: 4Gi, pods: %s}}}",
			name, hostLabel, zoneLabel, 'a'+i%zones, cpu-w.IntN(2), pods)
		if limit != "" {
			w.linef("  - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: %s}, spec: {drivers: [{name: disk.example.com, nodeID: %[1]s, allocatable: {count: %s}}]}}", name, limit)
		}
	}
	replicas, containers := w.IntN(4), "containers: [{name: main, image: app, resources: {requests: {cpu: "+w.oneOf("500m", "1")+"}}}]"
	containers += w.mostly("", ", tolerations: [{operator: Exists}]")
	w.linef("  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: live}, spec: {replicas: %d, selector: {matchLabels: {app: live}}, "+
		"template: {metadata: {labels: {app: live, tier: all}}, spec: {%s}}}}", replicas, containers)
	for i := range replicas {
		w.linef("  - {apiVersion: v1, kind: Pod, metadata: {name: live-5d8f7-x%d, labels: {app: live, tier: all, pod-template-hash: 5d8f7}, "+
			"ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: live-5d8f7, uid: '1', controller: true}]}, spec: {nodeName: %s, %s}}", i, w.node(), containers)
	}
}

func (w *writer) tightWorkload() string {
	name := fmt.Sprintf("w%d", len(w.kinds))
	kind := w.oneOf("Deployment", "Deployment", "Deployment", "StatefulSet", "StatefulSet", "DaemonSet", "Pod", "Pod", "Job")
	w.kinds = append(w.kinds, kind)
	labels, pod := "labels: {tier: all, app: "+name+"}", w.tightPodSpec()
	switch kind {
	case "Pod":
		if w.oneIn(2) {
			// Such pods share one template.
			labels, pod = "labels: {tier: all}", "containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]"+w.mostly("", ", nodeName: pool-0")
		}
		return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: %s, %s}, spec: {%s}}", name, labels, pod)
	case "Job":
		return fmt.Sprintf("{apiVersion: batch/v1, kind: Job, metadata: {name: %s}, spec: {backoffLimit: 0, template: {metadata: {%s}, spec: {restartPolicy: Never, %s}}}}", name, labels, pod)
	default:
		w.Replicas, w.volumes = 2, w.oneIn(2)
		return fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {%s, selector: {matchLabels: {app: %[2]s}}, template: {metadata: {%[4]s}, spec: {%s}}}}",
			kind, name, w.rolling(kind), labels, pod)
	}
}

func (w *writer) tightPodSpec() string {
	fields := []string{fmt.Sprintf("containers: [{name: main, image: app, resources: {requests: {cpu: %s, memory: %s}}%s}]",
		w.oneOf("250m", "500m", "1", "1500m", "2"), w.mostly("0", "3Gi"), w.mostly("", ", ports: [{containerPort: 80, hostPort: 80}]"))}
	apart := func() string {
		return fmt.Sprintf("labelSelector: {matchLabels: {%s}}, topologyKey: %s", w.oneOf("app: w0", "app: w1", "tier: all"), w.oneOf(hostLabel, zoneLabel))
	}
	for _, field := range []string{
		"priorityClassName: high",
		"tolerations: [" + w.oneOf("{operator: Exists}", "{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute}") + "]",
		"volumes: [{name: data, persistentVolumeClaim: {claimName: shared}}]",
		"nodeSelector: {" + w.oneOf(zoneLabel+": a", zoneLabel+": b", hostLabel+": pool-0") + "}",
		"topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, " + apart() + "}]",
		"affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{" + apart() + "}]}}",
	} {
		if w.oneIn(6) {
			fields = append(fields, field)
		}
	}
	return strings.Join(fields, ", ")
}

func (w *writer) writeTightSetting() {
	w.object("scheduling.k8s.io/v1", "PriorityClass", "high", "value: 100")
	w.object("storage.k8s.io/v1", "StorageClass", "disk", fmt.Sprintf("provisioner: %s, volumeBindingMode: %s",
		w.mostly("disk.example.com", "rancher.io/local-path"), w.mostly("WaitForFirstConsumer", "Immediate")))
	w.object("v1", "PersistentVolumeClaim", "shared", strings.Replace(claimSpec, "ReadWriteOnce", w.oneOf("ReadWriteOnce", "ReadWriteMany"), 1))
	if w.oneIn(2) {
		w.object("policy/v1", "PodDisruptionBudget", "budget", fmt.Sprintf("spec: {%s, selector: {matchLabels: {%s}}}",
			w.oneOf("minAvailable: 1", "maxUnavailable: 1", "maxUnavailable: 1", "maxUnavailable: 2"), w.oneOf("app: w0", "app: live", "tier: all")))
	}
	if w.oneIn(6) {
		w.object("v1", "ResourceQuota", "quota", fmt.Sprintf("spec: {hard: {pods: %d}}", 3+w.IntN(8)))
	}
}

func (w *writer) tightStep() string {
	nodes := w.oneOf("{any: node}", "{any: zone}", w.node(), w.node())
	switch i := w.IntN(len(w.kinds)); w.IntN(14) {
	case 0, 1, 2:
		return "drain: " + nodes
	case 3, 4:
		return "remove: " + nodes
	case 5, 6:
		return "fail: " + nodes
	case 7:
		return "replace: " + w.oneOf(w.node(), "[pool-0, pool-1]")
	case 8:
		return "apply: " + w.tightWorkload()
	case 9:
		if w.scales(i) || w.kinds[i] == "DaemonSet" {
			return "restart: " + w.ref(i)
		}
		return "restart: deployment/live"
	case 10:
		return "scale: {deployment/live: 1}"
	default:
		return w.oneOf("wait: 12m", "cordon: "+w.node(), "uncordon: "+w.node(), "taint: {"+w.node()+": 'k=v:NoSchedule'}",
			"scale: {deployment/live: 3}", "nodes: {name: late, zone: d, cpu: 1}")
	}
}

func (w *writer) tightExpectation() string {
	if w.oneIn(2) {
		return "{pods: '*', total: '>=0'}"
	}
	return fmt.Sprintf("{pods: %s, optional: true, %s}", w.oneOf("'*'", "w0", "w1", "live"), w.oneOf(
		"pending: 0", "pending: 0", "running: all", "running: all", "evicted: '<=1'", "minRunning: 1", "total: '>=0', apartFrom: {pods: w0}",
		"total: '>=0', neverOn: "+w.node(), "total: '>=0', onlyOn: "+zoneLabel+"=a", "total: '>=0', spread: {over: node, maxPerDomain: 1}"))
}
