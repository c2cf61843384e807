package search

import (
	"strings"
	"testing"
)

// expand spells out what the scenarios below abbreviate.
var expand = strings.NewReplacer(
	"LEFT", "nodeSelector: {pool: left}, tolerations: [{key: k, operator: Exists}]",
	"HOST", "kubernetes.io/hostname",
	"ZONE", "topology.kubernetes.io/zone",
	"REQUIRED", "requiredDuringSchedulingIgnoredDuringExecution",
	"CLASS", "apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, volumeBindingMode: WaitForFirstConsumer",
	"CLAIM", "metadata: {name: data}, spec: {storageClassName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}",
	"MOUNT", "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]",
	"BUDGET", "apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}",
	"PORT", "containers: [{name: main, image: app, ports: [{containerPort: 80, hostPort: 80}]}]",
	"SPREAD", "maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}",
	"SHOWN", "ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-1, uid: '1', controller: true}]}, spec: {containers: [{name: main, image: app}]",
).Replace

// In each scenario the canonical run holds and another does not, and only one obstacle says so.
func TestBoundsThatOverlookAnObstacleAreNoticed(t *testing.T) {
	t.Parallel()
	const two = "nodes: [{name: a, zone: x, cpu: 2}, {name: b, zone: x, cpu: 2}]\n"
	for name, c := range map[string]struct {
		obstacle Obstacle
		scenario string
	}{
		"a profile without NodeAffinity": {customScheduler, two + `
scheduler: {apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, profiles: [{plugins: {multiPoint: {disabled: [{name: NodeAffinity}]}}}]}
pods: {name: web, nodeSelector: {HOST: a}}
expect: {pods: web, onlyOn: a}`},
		"a replica by name": {namesRead, two + `
pods: {name: web, replicas: 2}
steps: {scale: {web: 1}, expect: {pods: pod/web-1, running: 1}}`},
		"pods by zone": {namesRead, `
nodes: [{name: a, zone: x}, {name: b, zone: z}]
pods: {name: web}
expect: {pods: ZONE=z, total: 0}`},
		"another domain": {runBreaks, two + `
steps: {remove: {any: node}, expect: {nodes: b, count: 1}}`},
		"a DaemonSet's pod that would not be made again": {unlikeSurvivors, `
nodes: [{name: a}, {name: b}, {name: c}]
pods: {name: agent, kind: DaemonSet}
steps: [{taint: {c: 'k=v:NoSchedule'}}, {restart: agent, expect: {pods: agent, total: '>=2', minRunning: 2}}]`},
		"pods with other labels": {unlikeSurvivors, `
cluster:
  - {apiVersion: v1, kind: Node, metadata: {name: a}, status: {allocatable: {cpu: 4, pods: 9}}}
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: app}]}}}}
  - {apiVersion: v1, kind: Pod, metadata: {name: web-1-x, labels: {app: web, pod-template-hash: '1'}, SHOWN, nodeName: a}}
  - {apiVersion: v1, kind: Pod, metadata: {name: web-1-z, labels: {app: web, pod-template-hash: '1', role: leader}, SHOWN, nodeName: a}}
steps: {scale: {deployment/web: 1}, expect: {pods: role=leader, total: 1}}`},
		"a pod that a timer will evict": {unlikeSurvivors, `
cluster:
  - {apiVersion: v1, kind: Node, metadata: {name: a}, spec: {taints: [{key: k, effect: NoExecute}]}, status: {allocatable: {cpu: 4, pods: 9}}}
  - {apiVersion: v1, kind: Node, metadata: {name: b}, status: {allocatable: {cpu: 4, pods: 9}}}
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: app}]}}}}
  - {apiVersion: v1, kind: Pod, metadata: {name: web-1-x, labels: {app: web, pod-template-hash: '1'}, SHOWN, nodeName: a, tolerations: [{key: k, operator: Exists, effect: NoExecute, tolerationSeconds: 60}]}}
  - {apiVersion: v1, kind: Pod, metadata: {name: web-1-z, labels: {app: web, pod-template-hash: '1'}, SHOWN, nodeName: b, tolerations: [{key: k, operator: Exists, effect: NoExecute, tolerationSeconds: 60}]}}
steps: [{scale: {deployment/web: 1}}, {wait: 2m, expect: {pods: web, evicted: 0}}]`},
		"a survivor that stays on a failed node": {notRemade, `
cluster:
  - {apiVersion: v1, kind: Node, metadata: {name: a}, status: {allocatable: {cpu: 4, pods: 9}}}
  - {apiVersion: v1, kind: Node, metadata: {name: b}, status: {allocatable: {cpu: 4, pods: 9}}}
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: app}]}}}}
  - {apiVersion: v1, kind: Pod, metadata: {name: web-1-x, labels: {app: web, pod-template-hash: '1'}, SHOWN, nodeName: a, tolerations: [{operator: Exists}]}}
  - {apiVersion: v1, kind: Pod, metadata: {name: web-1-z, labels: {app: web, pod-template-hash: '1'}, SHOWN, nodeName: b, tolerations: [{operator: Exists}]}}
steps: [{scale: {deployment/web: 1}}, {fail: a}, {wait: 1h, expect: {pods: web}}]`},
		"a pod that a kubelet rejects": {unknownNeeds, two + `
pods: {name: any, requests: {cpu: 2}}
steps: {pods: {name: web, nodeName: a, requests: {cpu: 1}}, expect: {pods: web, running: 0}}`},
		"where the second of two like bare pods is": {discerned, two + `
manifests: [{apiVersion: v1, kind: Pod, metadata: {name: one}, spec: {PORT}}, {apiVersion: v1, kind: Pod, metadata: {name: two}, spec: {PORT}}]
expect: {pods: two, onlyOn: b}`},
		"the loss of the second of two like bare pods": {notRemade, `
nodes: [{name: a}, {name: b}, {name: c}]
manifests: [{apiVersion: v1, kind: Pod, metadata: {name: one}, spec: {PORT}}, {apiVersion: v1, kind: Pod, metadata: {name: two}, spec: {PORT}}]
steps: {remove: c, expect: {pods: two}}`},
		"the second pod of a StatefulSet": {discerned, two + `
pods: {name: db, kind: StatefulSet, replicas: 2}
expect: {pods: pod/db-1, onlyOn: b}`},
		"a rollout that is halfway": {unfinished, two + `
pods: {name: agent, kind: DaemonSet}
timing: {pods: agent, start: 20s}
steps: [{restart: agent}, {wait: 25s}, {remove: b, expect: {pods: agent, running: 1}}]`},
		"onlyOn": {discerned, two + `
pods: {name: web}
expect: {pods: web, onlyOn: a}`},
		"apartFrom": {discerned, two + `
pods: [{name: db, nodeSelector: {HOST: b}}, {name: other, nodeSelector: {HOST: a}}, {name: web}]
expect: {pods: db, apartFrom: {pods: web}}`},
		"evicted": {discerned, two + `
pods: {name: web, replicas: 1}
steps: {drain: b, expect: {pods: web, evicted: 0}}`},
		"a pool that may shrink": {poolResizes, `
nodes: [{name: a, count: 1, autoscale: {min: 0, max: 1}}, {name: b}]
pods: {name: web}
steps: {wait: 12m, expect: {nodes: a, count: 1}}`},
		"a taint that evicts": {nodesEdited, two + `
pods: {name: web}
steps: {taint: {b: 'k=v:NoExecute'}, expect: {pods: web}}`},
		"a bare pod": {notRemade, two + `
pods: {name: web}
steps: {remove: b, expect: {pods: web}}`},
		"a StatefulSet on a failed node": {notRemade, two + `
pods: {name: db, kind: StatefulSet, replicas: 1}
steps: [{fail: b}, {wait: 1h, expect: {pods: db}}]`},
		"a node that has just failed": {stillEvicting, two + `
pods: {name: web, replicas: 1}
steps: [{fail: b}, {wait: 299s, expect: {pods: web}}]`},
		"a long toleration": {stillEvicting, `
nodes: [{name: a, count: 2, zone: x}, {name: b, count: 3, zone: z}]
pods: {name: db, kind: StatefulSet, replicas: 1, nodeSelector: {HOST: a-0}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 600}]}
steps: [{fail: a}, {wait: 605s, expect: {pods: db, total: 0}}]`},
		"an HPA that reads the age of pods": {notAlone, two + `
pods: {name: web, replicas: 1, requests: {cpu: 100m}}
manifests: {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 2}}
steps: [{wait: 599s}, {drain: b}, {usage: {web: {cpu: 200m}}}, {wait: 2s, expect: {pods: web, total: 2}}]`},
		"a budget that allows nothing": {budgetBlocks, two + `
pods: {name: web, replicas: 1}
manifests: {BUDGET, spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}}
steps: {drain: b}`},
		"another OS": {unknownNeeds, `
nodes: [{name: a, labels: {kubernetes.io/os: linux}}, {name: b, labels: {kubernetes.io/os: windows}}]
pods: {name: web, os: {name: linux}}
expect: {pods: web}`},
		"a pod that tolerates a failed node": {unsafeNode, two + `
steps: [{fail: b}, {pods: {name: web, tolerations: [{operator: Exists}]}, expect: {pods: web}}]`},
		"resources": {noRoom, two + `
pods: [{name: any, requests: {cpu: 2}}, {name: web, requests: {cpu: 1}, nodeSelector: {HOST: b}}]
expect: {pods: web}`},
		"a host port": {noRoom, two + `
pods: [{name: any, PORT}, {name: web, PORT, nodeSelector: {HOST: b}}]
expect: {pods: web}`},
		"a DaemonSet's room": {noRoomOnNode, two + `
pods: {name: any, requests: {cpu: 2}}
steps: {pods: {name: agent, kind: DaemonSet, requests: {cpu: 1}, nodeSelector: {HOST: b}}, expect: {pods: agent, pending: 0}}`},
		"anti-affinity by zone": {domainsClosed, `
nodes: [{name: a, zone: x}, {name: b, count: 3, zone: z}]
pods:
  - {name: db}
  - {name: web, nodeSelector: {ZONE: z}, affinity: {podAntiAffinity: {REQUIRED: [{labelSelector: {matchLabels: {app: db}}, topologyKey: ZONE}]}}}
expect: {pods: web}`},
		"a spread over a zone that is full": {domainsClosed, `
nodes: [{name: a, count: 3, zone: x, cpu: 2}, {name: b, zone: z, cpu: 2}]
pods: [{name: any, requests: {cpu: 1500m}}, {name: web, replicas: 2, requests: {cpu: 600m}, topologySpreadConstraints: [{SPREAD, topologyKey: ZONE}]}]
expect: {pods: web}`},
		"a volume in any zone": {domainsClosed, `
nodes: [{name: a, count: 2, zone: x}, {name: b, zone: z}]
manifests: [{CLASS, provisioner: disk.example.com}, {apiVersion: v1, kind: PersistentVolumeClaim, CLAIM}]
pods: {name: web, replicas: 1, MOUNT}
steps: {drain: b, expect: {pods: web}}`},
		"a local volume": {claimVaries, two + `
manifests: [{CLASS, provisioner: rancher.io/local-path}, {apiVersion: v1, kind: PersistentVolumeClaim, CLAIM}]
pods: {name: web, replicas: 1, MOUNT}
steps: {drain: b, expect: {pods: web}}`},
		"a shared claim": {claimShared, two + `
manifests: [{CLASS, provisioner: disk.example.com}, {apiVersion: v1, kind: PersistentVolumeClaim, CLAIM}]
pods: [{name: any, MOUNT}, {name: web, MOUNT, nodeSelector: {HOST: a}}]
expect: {pods: web}`},
		"a namespace's labels": {namespacesVary, `
nodes: [{name: a, cpu: 2}, {name: b, cpu: 2, labels: {web: here}}, {name: c, cpu: 2, labels: {web: here}}]
pods:
  - {name: guard, nodeSelector: {HOST: c}, affinity: {podAntiAffinity: {REQUIRED: [{labelSelector: {matchLabels: {app: web}}, namespaceSelector: {matchLabels: {team: x}}, topologyKey: HOST}]}}}
  - {name: any, requests: {cpu: 2}}
steps:
  - apply: {apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {team: x}}}
  - {pods: {name: web, requests: {cpu: 1}, nodeSelector: {web: here}}, expect: {pods: web}}`},
		"a quota": {quotaTight, two + `
arrival: together
manifests: {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota}, spec: {hard: {pods: 1}}}
pods: [{name: web, replicas: 1}, {name: other, replicas: 1}]
expect: {pods: web}`},
	} {
		t.Run(name, func(t *testing.T) {
			r := newSubject(t, t.TempDir(), expand(c.scenario))
			spoilt := r.prove(r.breaks, r.plan, c.obstacle)
			if !spoilt.Ties || !r.someRunBreaks(r.breaks, spoilt.Races) {
				t.Errorf("bounds that overlook it give no false proof: %+v", spoilt)
			}
			if proof := r.prove(r.breaks, r.plan, ""); proof.Ties && r.someRunBreaks(r.breaks, proof.Races) || proof.Ties && proof.Races == spoilt.Races {
				t.Errorf("a false proof: %+v", proof)
			}
		})
	}
}

func TestBoundsProveEverydayJobs(t *testing.T) {
	t.Parallel()
	const cluster = `
nodes:
  - {name: pool, count: 24, zones: [a, b, c]}
  - {name: batch, count: 4, zones: [a, b], labels: {for: batch}}
`
	const static = `
cluster:
  - {apiVersion: v1, kind: Node, metadata: {name: w1, labels: {HOST: w1}}, status: {allocatable: {cpu: 4, memory: 8Gi, pods: 110}}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: proxy-w1, annotations: {kubernetes.io/config.mirror: x}, ownerReferences: [{apiVersion: v1, kind: Node, name: w1, uid: w1, controller: true}]}
    spec: {nodeName: w1, containers: [{name: c, image: proxy}]}
`
	const guarded = `
pods: [{name: agent, kind: DaemonSet, PORT}, {name: web, replicas: 9, requests: {cpu: 1}}]
manifests: {BUDGET, spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}}
`
	const disk = "\nmanifests: [{CLASS, provisioner: disk.example.com}, {apiVersion: v1, kind: PersistentVolumeClaim, CLAIM}]\n"
	for name, scenario := range map[string]string{
		"a drain":               guarded + "steps: {drain: batch, expect: {pods: web, neverOn: batch}}",
		"a budget's minimum":    guarded + "steps: {drain: {any: node}, expect: {pods: web, minRunning: 8}}",
		"a rollout's minimum":   guarded + "steps: {restart: web, expect: {pods: web, minRunning: 7}}",
		"a drain of any node":   guarded + "steps: {drain: {any: node}, expect: {pods: '*'}}",
		"an upgrade":            guarded + "steps: {replace: batch, expect: {pods: '*'}}",
		"static pods":           guarded + static + "steps: {replace: [w1, batch], expect: {pods: '*'}}",
		"a failed zone":         guarded + "steps: [{fail: {any: zone}}, {wait: 1h, expect: {pods: web}}]",
		"a DaemonSet's rollout": guarded + "steps: {restart: agent, expect: {pods: '*'}}",
		"a node selector":       "pods: {name: web, replicas: 3, nodeSelector: {for: batch}}\nexpect: {pods: web, onlyOn: batch}",
		"a pod that cannot fit": "pods: [{name: web, replicas: 3}, {name: huge, requests: {cpu: 999}}]\nexpect: [{pods: web}, {pods: huge, pending: 1}]",
		"host ports":            "pods: {name: web, replicas: 9, PORT}\nsteps: {restart: web, expect: {pods: web}}",
		"hard spreads":          "pods: {name: web, replicas: 6, topologySpreadConstraints: [{SPREAD, topologyKey: ZONE}, {SPREAD, topologyKey: HOST}]}\nsteps: {remove: {any: zone}, expect: {pods: web}}",
		"anti-affinity by zone": "pods: {name: web, replicas: 3, affinity: {podAntiAffinity: {REQUIRED: [{labelSelector: {matchLabels: {app: web}}, topologyKey: ZONE}]}}}\nexpect: {pods: web}",
		"a claim":               disk + "pods: {name: web, replicas: 1, strategy: Recreate, MOUNT}\nsteps: [{restart: web}, {drain: {any: node}, expect: {pods: web}}]",
		"one pod to a node":     "pods: {name: web, replicas: 9, affinity: {podAntiAffinity: {REQUIRED: [{labelSelector: {matchLabels: {app: web}}, topologyKey: HOST}]}}}\nsteps: {drain: {any: node}, expect: {pods: web, spread: {over: node, maxPerDomain: 1}}}",
		"a quota with room":     "manifests: {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota}, spec: {hard: {pods: 9}}}\npods: {name: web, replicas: 9}\nexpect: {pods: web}",
		"an autoscaler at rest": "  - {name: spare, count: 1, autoscale: {min: 0, max: 3}}\npods: {name: web, replicas: 9}\nsteps: {wait: 5m, expect: {pods: web}}",
	} {
		t.Run(name, func(t *testing.T) {
			r := newSubject(t, t.TempDir(), expand(cluster+scenario))
			if proof := r.prove(r.breaks, r.plan, ""); !proof.Races {
				t.Errorf("%+v", proof)
			}
		})
	}
}
