// Package scenariotest writes small random scenarios for property tests.
package scenariotest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

const (
	hostLabel = "kubernetes.io/hostname"
	zoneLabel = "topology.kubernetes.io/zone"
	claimSpec = "spec: {storageClassName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
)

// Size bounds a random scenario.
type Size struct {
	Nodes, Workloads, Replicas, Steps int
	// Races lets it have timing and workloads that arrive together, and favours steps that move pods.
	Races bool
}

type writer struct {
	*rand.Rand
	Size
	nodes int
	// kinds has the kind of each workload. They are called w0, w1 and so on.
	kinds  []string
	picked bool
	// triggered has the CronJobs with a run to complete.
	triggered map[int]bool
	// Each of these is a part of Kubernetes that only some scenarios use.
	volumes, autoscaled, karpenter, snapshot bool
	text                                     strings.Builder
}

// Random is the text of a scenario, without its first two lines.
func Random(seed uint64, size Size) string {
	w := &writer{Rand: rand.New(rand.NewPCG(seed, 1)), Size: size, triggered: map[int]bool{}}
	w.volumes, w.autoscaled = w.oneIn(5), w.oneIn(7)
	w.karpenter = w.autoscaled && seed%2 == 0
	if w.snapshot = !w.autoscaled && w.oneIn(6); w.snapshot {
		w.writeSnapshot()
	} else {
		w.writeNodes()
	}
	if w.oneIn(6) {
		w.writeProfile()
	}
	w.linef("manifests:")
	for range 1 + w.IntN(size.Workloads) {
		w.linef("  - %s", w.workload())
	}
	w.writeSetting()
	if w.karpenter {
		w.writeKarpenter()
	}
	if w.oneIn(6) {
		w.linef("mutate: {pods: %s, patch: {spec: {%s}}}", w.oneOf("w0", "'*-0'", "'*1'", "app=w0"), w.oneOf(
			"nodeSelector: {"+zoneLabel+": a}", "nodeSelector: {"+hostLabel+": "+w.node()+"}", "priorityClassName: high, priority: 100",
			"containers: [{name: proxy, image: proxy, resources: {requests: {cpu: 500m}}}]"))
	}
	if w.snapshot && w.oneIn(2) {
		w.linef("policies: %s", w.oneOf("kubelet-version.rego", "provider.rego", "capacity.rego"))
	} else if w.oneIn(8) {
		w.linef("policies: %s", w.oneOf("node-name.rego", "pod-name.rego", "pin.rego"))
	}
	if size.Races && w.oneIn(3) {
		w.linef("arrival: together")
	}
	if size.Races && w.oneIn(5) {
		w.linef("timing: {pods: %s, %s}", w.oneOf("w0", "'*'"), w.oneOf("start: 20s", "stop: 20s", "start: 10s, stop: 25s", "run: 20s", "run: 0s"))
	}
	w.linef("expect: %s\nsteps:", w.expectation())
	if w.autoscaled && w.scales(0) {
		w.linef("  - usage: {%s: {cpu: %s}}", w.ref(0), w.oneOf("100m", "1", "2"))
	}
	for range 1 + w.IntN(size.Steps) {
		w.linef("  - %s", w.step())
		w.linef("    expect: %s", w.expectation())
	}
	return w.text.String()
}

func (w *writer) writeNodes() {
	w.nodes = 2 + w.IntN(w.Nodes-1)
	bounds := ""
	if w.autoscaled && !w.oneIn(4) && !w.karpenter {
		bounds = fmt.Sprintf(", autoscale: {min: 1, max: %d}", w.nodes+1)
	}
	w.linef("nodes:\n  - {name: pool, count: %d, zones: %s, cpu: %d%s}", w.nodes, w.oneOf("[a]", "[a, b]", "[a, b]", "[a, b, c]"), 2+w.IntN(2), bounds)
	if w.oneIn(4) {
		w.linef("  - {name: odd, %s}", w.oneOf("zone: a, cpu: 2", "zone: b, cpu: 3, labels: {disk: ssd}", "zone: a, cpu: 2, taints: 'k=v:NoSchedule'", "zone: d, cpu: 1", "cpu: 2"))
	}
}

// writeProfile writes a scheduler that packs, or that lacks a plugin which others rely on.
func (w *writer) writeProfile() {
	w.linef("scheduler: {apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, profiles: [{schedulerName: default-scheduler, %s}]}", w.oneOf(
		"pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated}}}]",
		"plugins: {score: {disabled: [{name: '*'}]}}",
		"plugins: {multiPoint: {disabled: [{name: NodeAffinity}]}}",
		"plugins: {postFilter: {disabled: [{name: '*'}]}}",
		"pluginConfig: [{name: PodTopologySpread, args: {defaultingType: List, defaultConstraints: [{maxSkew: 1, topologyKey: "+zoneLabel+", whenUnsatisfiable: DoNotSchedule}]}}]",
		"pluginConfig: [{name: NodeAffinity, args: {addedAffinity: {preferredDuringSchedulingIgnoredDuringExecution: "+
			"[{weight: 1, preference: {matchExpressions: [{key: "+hostLabel+", operator: In, values: ["+w.node()+"]}]}}]}}}]"))
}

func (w *writer) object(version, kind, name, rest string) {
	w.linef("  - {apiVersion: %s, kind: %s, metadata: {name: %s}, %s}", version, kind, name, rest)
}

// writeSetting writes the objects that are no workloads.
func (w *writer) writeSetting() {
	w.object("scheduling.k8s.io/v1", "PriorityClass", "high", "value: 100")
	if w.oneIn(2) {
		w.object("policy/v1", "PodDisruptionBudget", "budget", fmt.Sprintf("spec: {%s, selector: {matchLabels: {%s}}}",
			w.oneOf("minAvailable: 1", "minAvailable: 2", "maxUnavailable: 1", "maxUnavailable: 50%"), w.oneOf("app: w0", "tier: all")))
	}
	if w.oneIn(6) {
		w.object("v1", "ResourceQuota", "quota", fmt.Sprintf("spec: {hard: {%s: %d}}", w.oneOf("pods", "requests.cpu"), 2+w.IntN(3)))
	}
	switch {
	case !w.autoscaled || !w.scales(0):
	case w.oneIn(3):
		w.object("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "w0",
			fmt.Sprintf("spec: {targetRef: {apiVersion: apps/v1, kind: %s, name: w0}, updatePolicy: {minReplicas: 1, updateMode: %s}}",
				w.kinds[0], w.oneOf("Recreate", "InPlaceOrRecreate", "Initial")))
	default:
		w.object("autoscaling/v1", "HorizontalPodAutoscaler", "w0",
			fmt.Sprintf("spec: {scaleTargetRef: {apiVersion: apps/v1, kind: %s, name: w0}, maxReplicas: %d}", w.kinds[0], w.Replicas))
	}
	if !w.volumes {
		return
	}
	local := w.oneIn(3)
	provisioner := "disk.example.com"
	if local {
		provisioner = "kubernetes.io/no-provisioner"
	}
	w.object("storage.k8s.io/v1", "StorageClass", "disk", "provisioner: "+provisioner+", volumeBindingMode: "+w.oneOf("WaitForFirstConsumer", "WaitForFirstConsumer", "Immediate"))
	w.object("v1", "PersistentVolumeClaim", "shared", claimSpec)
	for i := 0; local && i < 2; i++ {
		w.object("v1", "PersistentVolume", fmt.Sprint("local-", i), "spec: {storageClassName: disk, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], local: {path: /disk}, "+
			"nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{operator: In, "+w.oneOf("key: "+hostLabel+", values: ["+w.node()+"]", "key: "+zoneLabel+", values: [a]")+"}]}]}}}")
	}
}

func (w *writer) oneIn(n int) bool { return w.IntN(n) == 0 }

func (w *writer) ref(i int) string { return fmt.Sprintf("%s/w%d", strings.ToLower(w.kinds[i]), i) }

func (w *writer) scales(i int) bool { return w.kinds[i] == "Deployment" || w.kinds[i] == "StatefulSet" }

func (w *writer) linef(format string, args ...any) { fmt.Fprintf(&w.text, format+"\n", args...) }

func (w *writer) oneOf(options ...string) string { return options[w.IntN(len(options))] }

func (w *writer) node() string { return fmt.Sprintf("pool-%d", w.IntN(w.nodes)) }

func (w *writer) someNodes() string {
	if w.picked && w.IntN(3) == 0 {
		return "picked"
	}
	return w.oneOf(w.node(), "'*-1'", zoneLabel+"=a", zoneLabel+"=a", hostLabel+"="+w.node())
}
