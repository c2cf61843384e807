package advice_test

import (
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/advice"
	"github.com/schedtest/sched-test/engine/internal/sim/steps"
	"github.com/schedtest/sched-test/engine/internal/testing/scenariotest"
)

const (
	twoZones = "nodes: [{name: a, zone: east, cpu: 4}, {name: b, zone: west, cpu: 4}]\n"
	oneNode  = "nodes: {name: a, cpu: 4}\n"
	web      = "labelSelector: {matchLabels: {app: web}}"
	apart    = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, " + web + "}]}}"
	nearDB   = "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}]}}"
	usesData = "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]"
	class    = "- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: disk.example.com, volumeBindingMode: WaitForFirstConsumer}\n"
)

func spread(more string) string {
	return "topologySpreadConstraints: [{maxSkew: 1, " + more + "topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, " + web + "}]"
}

func claim(class, mode string) string {
	return "- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: " + class + ", accessModes: [" + mode + "], resources: {requests: {storage: 5Gi}}}}\n"
}

func object(apiVersion, kind, spec string) string {
	return "manifests: {apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: q}, spec: {" + spec + "}}\n"
}

// nodePool has five minutes to launch nodes.
func nodePool(spec, template string) string {
	return "instanceTypes: [{name: small, cpu: 2, memory: 8Gi, price: 1}, {name: large, cpu: 4, memory: 16Gi, price: 2}]\nsteps: {wait: 5m}\n" +
		object("karpenter.sh/v1", "NodePool", spec+", template: {spec: {nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}, "+template+"}}")
}

// claiming has replicas that each claim devices by a request. The node a has none, and b has two.
func claiming(replicas, request string) string {
	return "nodes: [{name: a}, {name: b, devices: {driver: gpu.example.com, count: 2, attributes: {model: t4}}}]\n" +
		"pods: {name: web, replicas: " + replicas + ", resourceClaims: [{name: card, resourceClaimTemplateName: q}]}\n" +
		object("resource.k8s.io/v1", "ResourceClaimTemplate", "spec: {devices: {requests: [{name: gpu, "+request+"}]}}")
}

func ofModel(comparison string) string {
	return `deviceClassName: gpu.example.com, selectors: [{cel: {expression: 'device.attributes["gpu.example.com"].` + comparison + `'}}]`
}

func budget(bound string) string {
	return object("policy/v1", "PodDisruptionBudget", bound+", selector: {matchLabels: {app: web}}")
}

// In each case the workload web lacks a pod, or the last step is stuck. To replace was by now follows the advice.
var cases = map[string]struct{ scenario, advice, was, now string }{
	"the only node with the device is tainted": {
		"nodes: [{name: a}, {name: g, taints: 'gpu=yes:NoSchedule', resources: {nvidia.com/gpu: 1}}]\npods: {name: web, limits: {nvidia.com/gpu: 1}}",
		"to place web on g, add a toleration for gpu=yes:NoSchedule", "name: web", "name: web, tolerations: [{key: gpu, value: 'yes'}]"},
	"a toleration has the wrong value": {
		"nodes: {name: a, taints: 'team=ml:NoSchedule'}\npods: {name: web, tolerations: [{key: team, value: ai}]}",
		"to place web on a, make the toleration of team match team=ml:NoSchedule", "value: ai", "value: ml"},
	"no node has the device": {
		oneNode + "pods: {name: web, limits: {nvidia.com/gpu: 1}}",
		"add a node that has 1 of nvidia.com/gpu", "cpu: 4", "resources: {nvidia.com/gpu: 1}"},
	"no node has the label": {
		"nodes: [{name: a, taints: 'x:NoSchedule'}, {name: b}]\npods: {name: web, nodeSelector: {team: blue}}",
		"to place web on b, remove team=blue from the nodeSelector (or give the node that label)", "{name: b}", "{name: b, labels: {team: blue}}"},
	"a label's value is misspelt": {
		"nodes: [{name: a, labels: {pool: batch}}, {name: b, labels: {pool: general}}]\npods: {name: web, nodeSelector: {pool: genral}}",
		"to place web on b, change pool=genral in the nodeSelector to pool=general", "genral", "general"},
	"a node affinity names another zone": {
		twoZones + "pods: {name: web, affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [north]}]}]}}}}",
		`to place web on a, add east to "topology.kubernetes.io/zone In [north]" in the required node affinity`, "[north]", "[north, east]"},
	"the chosen pool is full, and another is not": {
		"nodes: [{name: a}, {name: b, cpu: 4, labels: {pool: x}}]\npods: [{name: db, requests: {cpu: 2500m}, nodeSelector: {pool: x}}, {name: web, requests: {cpu: 2}, nodeSelector: {pool: x}}]",
		"to place web on b, lower the cpu request from 2 to 1500m (or free 500m there); or add a node like b", "cpu: 2}", "cpu: 1500m}"},
	"two things are in the way": {
		"nodes: {name: a, memory: 4Gi, taints: 'x:NoSchedule'}\npods: {name: web, requests: {memory: 6Gi}}",
		"to place web on a, add a toleration for x:NoSchedule, and lower the memory request from 6Gi to 4Gi (or use nodes with 2Gi more)", "6Gi}", "4Gi}, tolerations: [{key: x}]"},
	"too many pods": {
		"nodes: {name: a, pods: 1}\npods: {name: web, replicas: 2}",
		"to place web-1 on a, raise its limit of 1 pods; or add a node like a", "pods: 1", "pods: 2"},
	"an empty pool has the device, and a taint": {
		"nodes: [{name: a}, {name: g, autoscale: {max: 2}, taints: 'gpu:NoSchedule', resources: {nvidia.com/gpu: 1}}]\npods: {name: web, limits: {nvidia.com/gpu: 1}}\nsteps: {wait: 5m}",
		"to place web on a new node of the pool g, add a toleration for gpu:NoSchedule", "name: web", "name: web, tolerations: [{key: gpu}]"},
	"a static pod takes room on a pool's new node": {
		"cluster:\n- {apiVersion: v1, kind: Node, metadata: {name: a, labels: {agentpool: p}}, status: {allocatable: {cpu: '2', memory: 8Gi, pods: '110'}}}\n" +
			"- {apiVersion: v1, kind: Pod, metadata: {name: proxy-a, ownerReferences: [{apiVersion: v1, kind: Node, name: a, uid: a, controller: true}]},\n" +
			"   spec: {nodeName: a, containers: [{name: c, image: c, resources: {requests: {cpu: 500m}}}]}, status: {phase: Running}}\n" +
			"nodes: {name: p, like: p, autoscale: {max: 2}}\npods: [{name: db, requests: {cpu: 1400m}}, {name: web, requests: {cpu: 1800m}}]\nsteps: {wait: 5m}",
		"to place web on a new node of the pool p, lower the cpu request from 1800m to 1500m (or free 300m there)", "1800m", "1500m"},
	"a pool is at its maximum": {
		"nodes: {name: p, count: 1, cpu: 4, autoscale: {max: 1}}\npods: {name: web, replicas: 2, requests: {cpu: 3}}\nsteps: {wait: 5m}",
		"to place web-1 on a new node of the pool p, raise the pool's max from 1 to 2", "max: 1", "max: 2"},
	"a NodePool is at its limit": {
		"pods: {name: web, replicas: 3, requests: {cpu: 3}}\n" + nodePool("limits: {cpu: 8}", ""),
		"to place web-2 on a new node of the NodePool q, raise the pool's spec.limits.cpu from 8 to 12", "cpu: 8", "cpu: 12"},
	"a NodePool's limits allow no node": {
		"pods: {name: web, requests: {cpu: 3}}\n" + nodePool("limits: {memory: 4Gi, nodes: 0}", ""),
		"to place web on a new node of the NodePool q, raise the pool's spec.limits.memory from 4Gi to 16Gi and spec.limits.nodes from 0 to 1", "memory: 4Gi, nodes: 0", "memory: 16Gi, nodes: 1"},
	"a NodePool has a taint": {
		"pods: {name: web}\n" + nodePool("weight: 1", "taints: [{key: gpu, effect: NoSchedule}]"),
		"to place web on a new node of the NodePool q, add a toleration for gpu:NoSchedule", "name: web", "name: web, tolerations: [{key: gpu}]"},
	"a NodePool has another label": {
		"pods: {name: web, nodeSelector: {team: blu, node.kubernetes.io/instance-type: large}}\n" + nodePool("weight: 1", "requirements: [{key: team, operator: In, values: [blue]}]"),
		"to place web on a new node of the NodePool q, change team=blu in the nodeSelector to team=blue", "blu,", "blue,"},
	"a NodePool's types are too small": {
		"pods: {name: web, requests: {cpu: 5}}\n" + nodePool("weight: 1", ""),
		"to place web on a new node of the NodePool q, lower the cpu request from 5 to 4 (or use nodes with 1 more)", "cpu: 5", "cpu: 4"},
	"a NodePool's types lack the device": {
		"pods: {name: web, limits: {nvidia.com/gpu: 1}}\n" + nodePool("weight: 1", ""),
		"let a NodePool launch an instance type that has 1 of nvidia.com/gpu", "name: small", "name: small, resources: {nvidia.com/gpu: 1}"},
	"a zone may exist that the input lacks": {
		"pods: {name: web, nodeSelector: {topology.kubernetes.io/zone: north}}\n" + nodePool("weight: 1", "requirements: []"),
		"complete the input, since nodepool q might reach topology.kubernetes.io/zone In [north]: the input names no zones; list them in the pool's requirements, or give a node of each",
		"requirements: []", "requirements: [{key: topology.kubernetes.io/zone, operator: In, values: [north]}]"},
	"a NodePool allows no type": {
		"pods: {name: web}\n" + nodePool("weight: 1", "requirements: [{key: node.kubernetes.io/instance-type, operator: In, values: [huge]}]"),
		"allow a NodePool an instance type and a zone that it can launch", "[huge]", "[large]"},
	"Karpenter has had no time": {
		"pods: {name: web}\n" + strings.Replace(nodePool("weight: 1", ""), "wait: 5m", "wait: 0s", 1),
		"let Karpenter launch a node, with a step such as `wait: 2m`", "0s", "2m"},
	"a cordon": {
		"nodes: {name: a, unschedulable: true}\npods: {name: web}",
		"to place web on a, uncordon it; or add a node like a", "true", "false"},
	"a port": {
		oneNode + "pods: [{name: db, containers: [{name: c, ports: [{containerPort: 1, hostPort: 443}]}]}, {name: web, containers: [{name: c, ports: [{containerPort: 1, hostPort: 80}, {containerPort: 2, hostPort: 443}]}]}]",
		"to place web on a, use another hostPort than 443, which db holds; or add a node like a", "2, hostPort: 443", "2, hostPort: 444"},
	"its own anti-affinity": {
		twoZones + "pods: {name: web, replicas: 3, " + apart + "}",
		"to place web-2 on a, make the required anti-affinity to app=web over kubernetes.io/hostname a preferred one; or add a node like a", "nodes: [", "nodes: [{name: c}, "},
	"another's anti-affinity": {
		oneNode + "pods: [{name: db, " + apart + "}, {name: web}]",
		"to place web on a, make the required anti-affinity of db a preferred one; or add a node like a", ", " + apart, ""},
	"an affinity to nobody": {
		oneNode + "pods: [{name: web, " + nearDB + "}]",
		"to place web on a, run a pod with app=db where kubernetes.io/hostname=a (or make the pod affinity a preferred one)", "pods: [", "pods: [{name: db}, "},
	"an affinity to another namespace": {
		oneNode + "pods: [{name: db, namespace: data}, {name: web, " + nearDB + "}]",
		"to place web on a, add data to the namespaces of the pod affinity to app=db", "topologyKey", "namespaces: [data], topologyKey"},
	"a spread over a zone that is down": {
		twoZones + "steps: [{fail: b}, {pods: {name: web, replicas: 2, " + spread("") + "}}]",
		"to place web-1 on a, set nodeTaintsPolicy: Honor in the spread constraint over topology.kubernetes.io/zone", "maxSkew", "nodeTaintsPolicy: Honor, maxSkew"},
	"a spread over too few domains": {
		twoZones + "pods: {name: web, replicas: 3, " + spread("minDomains: 3, ") + "}",
		"to place web-2 on a, remove minDomains: 3 in the spread constraint over topology.kubernetes.io/zone", "minDomains: 3, ", ""},
	"a spread over a zone of small nodes": {
		"nodes: [{name: a, zone: east}, {name: b, zone: west, cpu: 1}]\npods: {name: web, replicas: 2, requests: {cpu: 2}, " + spread("") + "}",
		"to place web-1 on a, raise maxSkew from 1 to 2 in the spread constraint over topology.kubernetes.io/zone", "maxSkew: 1", "maxSkew: 2"},
	"a spread over a label that no node has": {
		oneNode + "pods: {name: web, " + spread("") + "}",
		"to place web on a, give the nodes the label topology.kubernetes.io/zone, which is the spread constraint's topologyKey", "cpu: 4", "zone: east"},
	"a missing claim": {
		oneNode + "pods: {name: web, " + usesData + "}\nmanifests:\n" + class,
		"add the PersistentVolumeClaim data to the namespace default", class, class + claim("fast", "ReadWriteOnce")},
	"a misspelt class": {
		oneNode + "pods: {name: web, " + usesData + "}\nmanifests:\n" + class + claim("fasst", "ReadWriteOnce"),
		`add the StorageClass fasst, which the claim data names; did you mean "fast"?`, "fasst", "fast"},
	"a volume in a zone that is gone": {
		twoZones + "pods: {name: web, replicas: 1, " + usesData + "}\nmanifests:\n" + class + claim("fast", "ReadWriteOnce") + "steps: [{remove: a}]",
		"add a node with topology.kubernetes.io/zone=east, where the volume of the claim data is; or delete the claim, and its data with it", "{remove: a}", "{remove: a}, {nodes: {name: c, zone: east}}"},
	"a local volume on a node that is gone": {
		twoZones + "pods: {name: web, replicas: 1, " + usesData + "}\nmanifests:\n" + claim("lvm", "ReadWriteOnce") +
			"- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: lvm}, provisioner: lvm.csi.metal-stack.io, volumeBindingMode: WaitForFirstConsumer}\nsteps: [{remove: a}]",
		"keep the node a, whose own disk holds the claim data; or use a StorageClass whose volumes are not local", "{remove: a}", "{remove: b}"},
	"Pod Security": {
		oneNode + "pods: {name: web}\nmanifests: {apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {pod-security.kubernetes.io/enforce: restricted}}}",
		"change what the refusal lists, or relax the namespace's label pod-security.kubernetes.io/enforce from restricted", "restricted", "baseline"},
	"a claim for one pod": {
		oneNode + "pods: {name: web, replicas: 2, " + usesData + "}\nmanifests:\n" + class + claim("fast", "ReadWriteOncePod"),
		"give web-1 a claim of its own, since data is ReadWriteOncePod and web-0 uses it", "replicas: 2", "replicas: 1"},
	"all devices are taken": {
		claiming("3", "exactly: {deviceClassName: gpu.example.com}"),
		"to place web-2 on b, free 1 device of the class gpu.example.com there; or add a node like b", "count: 2", "count: 3"},
	"more devices than a node has": {
		claiming("1", "exactly: {deviceClassName: gpu.example.com, count: 4}"),
		"to place web-0 on b, lower the count of the request card/gpu to 2 (or use nodes with more devices of the class gpu.example.com)", "count: 4", "count: 2"},
	"no device meets the selector": {
		claiming("1", "exactly: {"+ofModel(`model == "h100"`)+"}"),
		"to place web-0 on a, change the request card/gpu, which no device of the class gpu.example.com there meets", "h100", "t4"},
	"the closest alternative is taken": {
		claiming("3", "firstAvailable: [{name: big, "+ofModel(`model == "h100"`)+"}, {name: any, deviceClassName: gpu.example.com}]"),
		"to place web-2 on b, free 1 device of the class gpu.example.com there; or add a node like b", "count: 2", "count: 3"},
	"a misspelt DeviceClass": {
		claiming("1", "exactly: {deviceClassName: gpu.example.org}"),
		`add the DeviceClass gpu.example.org, which the ResourceClaimTemplate q names; did you mean "gpu.example.com"?`, ".org", ".com"},
	"a missing ResourceClaimTemplate": {
		strings.Replace(claiming("1", "exactly: {deviceClassName: gpu.example.com}"), "Name: q", "Name: other", 1),
		"add the ResourceClaimTemplate other to the namespace default", "{name: q}", "{name: other}"},
	"a misspelt instance type": {
		"pods: {name: web, nodeSelector: {node.kubernetes.io/instance-type: larg}}\n" + nodePool("weight: 1", "expireAfter: Never"),
		"to place web on a new node of the NodePool q, change node.kubernetes.io/instance-type=larg in the nodeSelector to node.kubernetes.io/instance-type=large", "larg}", "large}"},
	"an architecture as AWS names it": {
		"pods: {name: web, nodeSelector: {kubernetes.io/arch: x86_64}}\nsteps: {wait: 5m}\n" + object("karpenter.sh/v1", "NodePool", "template: {spec: {nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}}}"),
		"to place web on a new node of the NodePool q, change kubernetes.io/arch=x86_64 in the nodeSelector to kubernetes.io/arch=amd64", "x86_64", "amd64"},
	"a gate": {
		oneNode + "pods: {name: web, schedulingGates: [{name: example.com/queue}]}",
		"remove the scheduling gate example.com/queue, with a patch step if a controller would do so", "{name: example.com/queue}", ""},
	"another scheduler": {
		oneNode + "pods: {name: web, schedulerName: volcano}",
		"remove schedulerName: volcano, or give the key scheduler a profile of that name", ", schedulerName: volcano", ""},
	"a quota": {
		oneNode + "pods: {name: web, replicas: 5, requests: {cpu: 500m}}\n" + object("v1", "ResourceQuota", "hard: {requests.cpu: 1}"),
		"for 3 more pods, raise requests.cpu from 1 to 2500m in the ResourceQuota q", "requests.cpu: 1", "requests.cpu: 2500m"},
	"a quota on what is not set": {
		oneNode + "pods: {name: web}\n" + object("v1", "ResourceQuota", "hard: {limits.cpu: 1}"),
		"set what the ResourceQuota q counts (limits.cpu for: main), or add a LimitRange with defaults", "{name: web}", "{name: web, limits: {cpu: 1}}"},
	"a LimitRange": {
		oneNode + "pods: {name: web, limits: {cpu: 2}}\n" + object("v1", "LimitRange", "limits: [{type: Container, max: {cpu: 1}}]"),
		"lower the cpu limit from 2 to 1, which is the LimitRange's maximum per Container", "cpu: 2", "cpu: 1"},
	"a missing PriorityClass": {
		oneNode + "pods: {name: web, priorityClassName: high}",
		"add the PriorityClass high to the manifests or the cluster", "high}", "high}\nmanifests: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}"},
	"a rollout with no room to surge": {
		oneNode + "pods: {name: web, replicas: 2, requests: {cpu: 2}}\nsteps: {restart: web}",
		"let an old pod go first, with strategy.rollingUpdate.maxUnavailable: 1; or to place web-2 on a, free 2 of cpu there; or add a node like a", "replicas: 2", "replicas: 2, strategy: {rollingUpdate: {maxUnavailable: 1}}"},
	"a drain under a budget that allows nothing": {
		twoZones + "pods: {name: web, replicas: 2}\n" + budget("minAvailable: 2") + "steps: {drain: a}",
		"run 3 replicas; or lower minAvailable from 2 to 1 in the PodDisruptionBudget q", "replicas: 2", "replicas: 3"},
	"a drain with no room for the evicted": {
		twoZones + "pods: {name: web, replicas: 4, requests: {cpu: 2}}\n" + budget("maxUnavailable: 1") + "steps: {drain: a}",
		"to place web-4 on b, free 2 of cpu there; or add a node like b; or raise maxUnavailable from 1 to 2 in the PodDisruptionBudget q", "{drain: a}", "[{nodes: {name: c, cpu: 4}}, {drain: a}]"},
}

// advise plays a scenario, and reports whether its end leaves anything to mend.
func advise(t *testing.T, text string) (fix string, needed bool) {
	t.Helper()
	program, errs := steps.Compile(scenariotest.Load(t, t.TempDir(), text), nil)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	w := program.Start(sim.Options{})
	for w.RunStep(choice.First{}) {
		if w.Broken() {
			t.Fatal(w.Errors, w.Loop)
		}
	}
	if blocked := w.Blocked(); len(blocked) > 0 {
		return advice.ForBlockage(w, blocked[0]), true
	}
	id := w.Scope().SelectWorkloads(selector.Selector{{Name: "web"}}, "")[0]
	return advice.ForWorkload(w, id), len(w.WhyMissing(id)) > 0
}

func TestFollowingTheAdviceMendsIt(t *testing.T) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			if fix, _ := advise(t, c.scenario); fix != c.advice {
				t.Errorf("\n got %s\nwant %s", fix, c.advice)
			}
			if fix, needed := advise(t, strings.Replace(c.scenario, c.was, c.now, 1)); needed || fix != "" {
				t.Errorf("it is not mended: %s", fix)
			}
		})
	}
}
