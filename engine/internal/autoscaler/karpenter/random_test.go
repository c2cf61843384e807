package karpenter

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/instancetype"
)

// generator makes a small random cluster.
type generator struct {
	*fixture
	*rand.Rand
	// poolSpecs has each NodePool's spec, for making an older version of it.
	poolSpecs map[string]string
	apps      int
	// plain makes constraints rarer, so that pods can move and consolidation has something to do.
	plain bool
}

func randomCluster(seed uint64) *fixture {
	g := &generator{fixture: newFixture(), Rand: rand.New(rand.NewPCG(seed, 16)), poolSpecs: map[string]string{}}
	g.plain, g.apps = g.oneIn(2), 1+g.IntN(5)
	for i := range 4 + g.IntN(7) {
		g.addType(i)
	}
	for i := range 1 + g.IntN(3) {
		g.addRandomPool(fmt.Sprint("pool", i))
	}
	for _, namespace := range []string{"default", "shop"} {
		put[corev1.Namespace](g.fixture, "{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {kubernetes.io/metadata.name: %[1]s}}}", namespace)
	}
	for i := range g.IntN(9) {
		g.addNode(fmt.Sprint("node", i))
	}
	if g.oneIn(10) {
		g.st.BeginOutage(cluster.Outage{Key: zoneKey, Value: g.zone()})
	}
	for i := range g.IntN(3) {
		g.addDaemonSet(fmt.Sprint("agent", i))
	}
	for i := range g.apps {
		g.addApp(fmt.Sprint("app", i))
	}
	g.loop.markDrift()
	for _, c := range g.claims {
		if id := g.st.NodeNamed(c.Node.Name); id != cluster.NoNode && g.st.Nodes[id].Claim.DriftedSince != cluster.Never {
			edit(&g.st.Nodes[id]).DriftedSince = c.DriftsAt.Sub(epoch)
		}
	}
	return g.fixture
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// sometimes is oneIn for a constraint.
func (g *generator) sometimes(n int) bool { return g.oneIn(n) && (!g.plain || g.oneIn(3)) }

func oneOf[T any](g *generator, options ...T) T { return options[g.IntN(len(options))] }

func (g *generator) zone() string { return oneOf(g, "a", "b", "c") }

func (g *generator) addType(index int) {
	name, cpu := fmt.Sprint("type", index), oneOf(g, 1, 2, 2, 4, 4, 8, 16)
	memory, pods := cpu*oneOf(g, 2, 4, 8), oneOf(g, 4, 8, 30, 30)
	t := &instancetype.Type{
		Name: name, Labels: instancetype.LabelsOf(name), Zones: oneOf(g, []string{"a", "b", "c"}, []string{"a", "b", "c"}, []string{"a", "b"}, []string{"c"}),
		Capacity:    *fromYAML[corev1.ResourceList]("{cpu: %d, memory: %dGi, pods: %d}", cpu, memory, pods),
		Allocatable: *fromYAML[corev1.ResourceList]("{cpu: %dm, memory: %dMi, pods: %d}", cpu*1000-100, memory<<10-300, pods),
	}
	t.Labels[corev1.LabelArchStable] = oneOf(g, "amd64", "amd64", "amd64", "arm64")
	t.Labels["example.com/family"], t.Labels["example.com/generation"] = oneOf(g, "c", "m", "r"), oneOf(g, "4", "5", "6")
	if index == 1 || g.oneIn(8) {
		t.Labels["example.com/gpu"] = "t4"
		t.Capacity["nvidia.com/gpu"], t.Allocatable["nvidia.com/gpu"] = resource.MustParse("2"), resource.MustParse("2")
	}
	t.OnDemand = &instancetype.Price{PerHour: float64(cpu*30+memory*4+g.IntN(3)*5) / 1000}
	if index == 0 || !g.oneIn(4) {
		t.Spot = &instancetype.Price{PerHour: t.OnDemand.PerHour * oneOf(g, 0.25, 0.5, 0.75)}
	}
	g.types = append(g.types, t)
}

// expression is the inside of a node selector requirement.
func (g *generator) expression() string {
	return oneOf(g,
		"key: "+zoneKey+", operator: In, values: ["+g.zone()+"]",
		"key: "+zoneKey+", operator: In, values: [a, b]",
		"key: "+zoneKey+", operator: NotIn, values: ["+g.zone()+"]",
		"key: "+corev1.LabelFailureDomainBetaZone+", operator: In, values: [b, c]",
		"key: "+capacityTypeLabel+", operator: In, values: ["+oneOf(g, "spot", "on-demand", "on-demand", "spot, on-demand")+"]",
		"key: kubernetes.io/arch, operator: In, values: ["+oneOf(g, "amd64", "amd64", "arm64")+"]",
		"key: example.com/family, operator: "+oneOf(g, "In", "NotIn")+", values: ["+oneOf(g, "c", "m, r", "c, m")+"]",
		"key: example.com/generation, operator: "+oneOf(g, "Gt", "Lt")+", values: ['5']",
		"key: example.com/gpu, operator: "+oneOf(g, "Exists", "DoesNotExist"),
		"key: tier, operator: "+oneOf(g, "In", "In", "NotIn")+", values: ["+oneOf(g, "gold", "gold, silver")+"]",
		"key: tier, operator: "+oneOf(g, "Exists", "DoesNotExist"))
}

func (g *generator) addRandomPool(name string) {
	var requirements, spec []string
	for range g.IntN(3) {
		requirements = append(requirements, "{"+g.expression()+"}")
	}
	if g.oneIn(2) {
		requirements = append(requirements, "{key: "+capacityTypeLabel+", operator: In, values: [on-demand]}")
	}
	if g.sometimes(6) {
		requirements = append(requirements, oneOf(g, "{key: example.com/family, operator: Exists, minValues: 2}", "{key: node.kubernetes.io/instance-type, operator: Exists, minValues: 3}"))
	}
	taints := ""
	if g.sometimes(3) {
		taints = "{key: dedicated, value: batch, effect: " + oneOf(g, "NoSchedule", "NoSchedule", "PreferNoSchedule") + "}"
	}
	spec = append(spec, fmt.Sprintf("template: {metadata: {labels: {%s}, annotations: {version: new}}, spec: {%s, expireAfter: 720h, %s requirements: [%s], taints: [%s]}}",
		oneOf(g, "", "team: red", "team: blue"), testClass, oneOf(g, "", "", "terminationGracePeriod: 1h,"), strings.Join(requirements, ", "), taints))
	spec = append(spec, fmt.Sprintf("disruption: {consolidationPolicy: %s, consolidateAfter: %s, budgets: [%s]}",
		oneOf(g, whenUnderutilized, whenUnderutilized, whenUnderutilized, whenUnderutilized, balanced, whenEmpty), oneOf(g, "0s", "0s", "0s", "0s", "5m", "5m", "Never"),
		oneOf(g, "{nodes: 100%}", "{nodes: 100%}", "{nodes: 100%}", "{nodes: 10%}", "{nodes: '2'}", "{nodes: 50%}, {nodes: '0', reasons: ["+oneOf(g, empty, drifted, underutilized)+"]}",
			"{nodes: '3'}, {nodes: '0', schedule: '0 9 * * mon-fri', duration: "+oneOf(g, "20m", "30m", "1h")+"}")))
	if g.oneIn(2) {
		spec = append(spec, fmt.Sprint("weight: ", 1+g.IntN(3)))
	}
	if g.sometimes(3) {
		spec = append(spec, "limits: {"+oneOf(g, "cpu: 8", "cpu: 20", "memory: 64Gi", "cpu: 30, nvidia.com/gpu: 2", "nodes: 2")+"}")
	}
	g.poolSpecs[name] = strings.Join(spec, ", ")
	g.addPool(name, g.poolSpecs[name])
}

func (g *generator) addNode(name string) {
	p := oneOf(g, g.loop.config().pools...)
	t, where := oneOf(g, p.catalog...), placement{}
	// The rest do not meet their pool's requirements, and so have drifted.
	if len(p.types) > 0 && !g.oneIn(12) {
		t, where = oneOf(g, p.types...), placementOf(p.requirements)
	}
	labels := p.nodeLabels(t, oneOf(g, filter(t.offerings, where.allows)...))
	if r := p.written.get("tier"); r != nil && !r.negative() {
		labels["tier"] = "gold"
	}
	labels[corev1.LabelHostname] = name
	node := fromYAML[corev1.Node]("{apiVersion: v1, kind: Node, metadata: {name: %s}, status: {conditions: [{type: Ready, status: 'True'}]}}", name)
	node.Labels, node.Spec.Taints, node.Status.Capacity, node.Status.Allocatable = labels, slices.Clone(p.taints), t.Capacity, t.Allocatable
	spec := cluster.NewNodeSpec(node, p.name, diag.Pos{}, true)
	if g.oneIn(8) {
		delete(labels, nodePoolLabel)
		g.st.PutNode(spec)
		g.objects = append(g.objects, marshal(node))
		return
	}
	was := p.object
	if g.oneIn(10) {
		was = nodePoolObject(p.name, strings.Replace(g.poolSpecs[p.name], "version: new", "version: old", 1))
	}
	claim := p.newClaim(-50 * time.Minute)
	claim.TemplateHash, claim.LastPodEvent = simulatedPool(was).hash, -oneOf[time.Duration](g, 1, 5, 20, 20)*time.Minute
	c := oracleClaim{Node: node, Pool: was.Raw, Created: epoch.Add(-50 * time.Minute), LastPodEvent: epoch.Add(claim.LastPodEvent), DriftsAt: epoch.Add(-oneOf[time.Duration](g, 1, 2, 3) * time.Minute)}
	switch g.IntN(24) {
	case 0, 1:
		c.Booting = true
		g.loop.booting = append(g.loop.booting, bootingNode{node: spec})
	case 2:
		c.Deleting, claim.DrainAt, node.Spec.Taints = true, 0, append(node.Spec.Taints, disruptedTaint)
	case 3:
		c.Nominated, claim.NominatedUntil = true, nominationWindow
	case 4:
		node.Annotations = map[string]string{doNotDisrupt: "true"}
	case 5:
		spec.Failed, node.Status.Conditions[0].Status = true, corev1.ConditionUnknown
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule})
	case 6, 7, 8:
		put[storagev1.CSINode](g.fixture, "{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: %s}, spec: {drivers: [{name: disk.example.com, nodeID: x, allocatable: {count: %d}}]}}", name, g.IntN(2))
	}
	if g.claims = append(g.claims, c); !c.Booting {
		id := g.st.PutNode(spec)
		g.st.Nodes[id].Claim = &claim
	}
}

func (g *generator) container(cpu string) string {
	extra, ports := "", ""
	if g.sometimes(10) {
		extra = ", nvidia.com/gpu: 1"
	}
	if g.sometimes(6) {
		ports = "{containerPort: 80, protocol: " + oneOf(g, "TCP", "TCP", "UDP") + ", hostPort: " + oneOf(g, "80", "80, hostIP: 10.0.0.1", "80, hostIP: 10.0.0.2", "81") + "}"
	}
	return fmt.Sprintf("containers: [{name: main, ports: [%s], resources: {requests: {cpu: %s, memory: %s%s}}}]", ports, cpu, oneOf(g, "128Mi", "512Mi", "1Gi", "3Gi"), extra)
}

func (g *generator) nodeAffinity(preferences bool) string {
	term := func() string { return "{matchExpressions: [{" + g.expression() + "}]}" }
	var parts []string
	if g.sometimes(4) {
		parts = append(parts, "requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: ["+oneOf(g, term(), term(), term()+", "+term())+"]}")
	}
	if preferences && g.sometimes(4) {
		parts = append(parts, fmt.Sprintf("preferredDuringSchedulingIgnoredDuringExecution: [{weight: 2, preference: %s}, {weight: %d, preference: %s}]", term(), 1+g.IntN(3), term()))
	}
	return "nodeAffinity: {" + strings.Join(parts, ", ") + "}"
}

func (g *generator) tolerations() string {
	return "tolerations: [" + oneOf(g, "", "", "{key: dedicated, operator: Exists}", "{key: dedicated, value: batch, effect: NoSchedule}", "{key: dedicated, operator: Exists}", "{operator: Exists}") + "]"
}

// place runs a pod on a node that has room for it, whatever else it asks.
func (g *generator) place(w workload, node cluster.NodeID) {
	n := &g.st.Nodes[node]
	after := amounts{n.Requested, n.PodCount}
	if after.add(new(requestsOf(w.template)), 1); after.fitsIn(&amounts{n.Allocatable, n.MaxPods}) {
		g.addPod(w, node, oneOf[time.Duration](g, 10, 30)*time.Minute)
	}
}

func (g *generator) addDaemonSet(name string) {
	spec := []string{g.container(oneOf(g, "50m", "200m")), g.tolerations(), "affinity: {" + g.nodeAffinity(false) + "}"}
	w := g.addWorkload(cluster.DaemonSet, "default", name, "labels: {app: "+name+"}", strings.Join(spec, ", "))
	for id := range g.st.AllNodes() {
		if !g.oneIn(4) {
			g.place(w, id)
		}
	}
}

// podTerms has a selector of its own for each owner. Karpenter shares counts between equal terms, in an order that is chance.
func (g *generator) podTerms(owner, target string) string {
	term := func() string {
		return fmt.Sprintf("{topologyKey: %s, %s labelSelector: {matchLabels: {app: %s}, matchExpressions: [{key: not-%s, operator: DoesNotExist}]}}",
			oneOf(g, zoneKey, corev1.LabelHostname), oneOf(g, "", "", "namespaceSelector: {},", "namespaces: [shop],"), target, owner)
	}
	return oneOf(g, "requiredDuringSchedulingIgnoredDuringExecution: ["+term()+"]",
		"preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: "+term()+"}]")
}

func (g *generator) spreads(name string) string {
	var all []string
	for _, key := range []string{zoneKey, corev1.LabelHostname, capacityTypeLabel, "team"} {
		if g.sometimes(3 + len(all)*3 + 9*strings.Count(key, "team")) {
			all = append(all, fmt.Sprintf("{topologyKey: %s, maxSkew: %d, whenUnsatisfiable: %s, %s labelSelector: {matchLabels: {app: %s}}}", key, 1+g.IntN(2),
				oneOf(g, "DoNotSchedule", "DoNotSchedule", "ScheduleAnyway"),
				oneOf(g, "", "", "", "minDomains: 3,", "nodeTaintsPolicy: Honor,", "nodeAffinityPolicy: Ignore,", "matchLabelKeys: [app],"), name))
		}
	}
	return "topologySpreadConstraints: [" + strings.Join(all, ", ") + "]"
}

func (g *generator) volume(namespace, name string) string {
	if g.oneIn(2) {
		put[storagev1.StorageClass](g.fixture, "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: %s}, provisioner: disk.example.com, volumeBindingMode: %s, allowedTopologies: [%s]}",
			name, oneOf(g, "WaitForFirstConsumer", "WaitForFirstConsumer", "WaitForFirstConsumer", "Immediate"),
			oneOf(g, "", fmt.Sprintf("{matchLabelExpressions: [{key: %s, values: [%s]}]}, {matchLabelExpressions: [{key: %[1]s, values: [b, c]}]}", zoneKey, g.zone())))
		put[corev1.PersistentVolumeClaim](g.fixture, "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: %s, name: %s}, spec: {storageClassName: %[2]s}}", namespace, name)
	} else {
		put[corev1.PersistentVolume](g.fixture, "{apiVersion: v1, kind: PersistentVolume, metadata: {name: %s}, spec: {%s, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{operator: In, %s}]}]}}}}",
			name, oneOf(g, "csi: {driver: disk.example.com, volumeHandle: x}", "local: {path: /disk}"),
			oneOf(g, "key: "+zoneKey+", values: ["+g.zone()+"]", "key: "+zoneKey+", values: ["+g.zone()+"]", "key: kubernetes.io/hostname, values: [node1]"))
		put[corev1.PersistentVolumeClaim](g.fixture,
			"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: %s, name: %s, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}, spec: {volumeName: %[2]s}}", namespace, name)
	}
	return "volumes: [{name: data, persistentVolumeClaim: {claimName: " + name + "}}]"
}

func (g *generator) addApp(name string) {
	namespace := oneOf(g, "default", "default", "default", "shop")
	target := func() string { return oneOf(g, name, fmt.Sprint("app", g.IntN(g.apps))) }
	affinities := []string{g.nodeAffinity(true)}
	if g.sometimes(6) {
		affinities = append(affinities, "podAffinity: {"+g.podTerms(name, target())+"}")
	}
	if g.sometimes(3) {
		affinities = append(affinities, "podAntiAffinity: {"+g.podTerms(name, target())+"}")
	}
	spec := []string{
		g.container(oneOf(g, "100m", "250m", "500m", "500m", "1", "1500m", "3")), g.tolerations(), g.spreads(name),
		"affinity: {" + strings.Join(affinities, ", ") + "}", "priority: " + oneOf(g, "0", "0", "0", "0", "0", "100000000", "-100000000"),
	}
	if g.sometimes(5) {
		spec = append(spec, "nodeSelector: {"+oneOf(g, "team: red", "team: blue", nodePoolLabel+": pool0", zoneKey+": a", "kubernetes.io/hostname: node1")+"}")
	}
	if g.sometimes(5) {
		spec = append(spec, g.volume(namespace, name))
	}
	annotation := ""
	if g.oneIn(6) {
		annotation = oneOf(g, doNotDisrupt+": 'true'", doNotDisrupt+": 20m", corev1.PodDeletionCost+": '67108864'")
	}
	w := g.addWorkload(cluster.ReplicaSet, namespace, name, "labels: {app: "+name+"}, annotations: {"+annotation+"}", strings.Join(spec, ", "))
	for i := g.IntN(6); i > 0 && len(g.st.Nodes) > 0; i-- {
		g.place(w, cluster.NodeID(g.IntN(len(g.st.Nodes))))
	}
	for i := g.IntN(5); i > 0 && (!g.plain || g.oneIn(3)); i-- {
		g.addPod(w, cluster.NoNode, oneOf[time.Duration](g, 2, 2, 2, 5)*time.Second)
	}
	if g.oneIn(5) {
		budget := fromYAML[policyv1.PodDisruptionBudget]("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {namespace: %s, name: %s}, spec: {%s, selector: {%s}}}", namespace, name,
			oneOf(g, "maxUnavailable: 0", "maxUnavailable: 1", "minAvailable: 2", "minAvailable: 100%, unhealthyPodEvictionPolicy: AlwaysAllow"), oneOf(g, "", "matchLabels: {app: "+name+"}", "matchLabels: {app: "+name+"}"))
		g.st.PutObject(&api.Object{Key: cluster.KeyOf(cluster.DisruptionBudgets, namespace, name), Typed: budget})
	}
}
