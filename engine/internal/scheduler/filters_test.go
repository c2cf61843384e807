package scheduler

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

func TestTheFirstFilterToRefuseGivesTheReason(t *testing.T) {
	w := newWorld(t)
	w.node("a", "x", "spec: {unschedulable: true, taints: [{key: k, effect: NoSchedule}]}")
	w.node("b", "", "spec: {taints: [{key: k, effect: NoExecute}]}")
	w.node("c", "", "status: {allocatable: {cpu: 1}}")
	w.node("d", "x", "status: {allocatable: {cpu: 1, memory: 1Gi, pods: 0}}")
	w.node("e", "x", "spec: {taints: [{key: k, effect: PreferNoSchedule}]}")
	pod := w.pending("p", w.template("web", "cpu: 2, memory: 2Gi", "nodeSelector: {ZONE: x}"))
	w.wantReasons(pod, "node(s) were unschedulable", "node(s) had untolerated taint(s)", "node(s) didn't match Pod's node affinity/selector",
		"Too many pods; Insufficient cpu; Insufficient memory", "")
	w.wantOutcome(pod, "e")
	w.wantMessage(pod, "")
	if w.s.Fits(w.st, pod, w.st.NodeNamed("d")) || !w.s.Fits(w.st, pod, w.st.NodeNamed("e")) {
		t.Error("Fits disagrees with the verdicts")
	}
	w.wantReasons(w.pending("q", w.template("web", "", "tolerations: [{operator: Exists}]")), "", "", "", "Too many pods", "")
}

func TestMessages(t *testing.T) {
	w := newWorld(t)
	big := w.pending("big", w.template("big", "cpu: 3", ""))
	w.wantMessage(big, "no nodes available to schedule pods")

	w.pool("small", 10, "status: {allocatable: {cpu: 2}}")
	w.pool("tainted", 2, "spec: {taints: [{key: k, effect: NoSchedule}]}")
	w.node("full", "", "")
	w.placed("old", w.template("old", "cpu: 2", ""), "full")
	const filters = "0/13 nodes are available: 11 Insufficient cpu, 2 node(s) had untolerated taint(s)."
	w.wantMessage(big, filters+" preemption: 0/13 nodes are available: 1 No preemption victims found for incoming pod, 12 Preemption is not helpful for scheduling.")
	w.wantMessage(w.pending("polite", w.template("big", "cpu: 3", "priority: 1, preemptionPolicy: Never")), filters+" preemption: not eligible due to preemptionPolicy=Never.")
	w.wantMessage(w.pending("pushy", w.template("big", "cpu: 3", "priority: 1")), filters+" preemption: found a potential placement for pod on node full, preempting 1 victims")
	w.configure("plugins: {postFilter: {disabled: [{name: '*'}]}}", nil)
	w.wantMessage(big, filters)
}

func TestPodsThatAreNotScheduled(t *testing.T) {
	w := newWorld(t)
	w.node("a", "", "")
	gated := w.pending("gated", w.template("web", "", "schedulingGates: [{name: g}]"))
	w.wantOutcome(gated, "nowhere")
	w.wantMessage(gated, "Scheduling is blocked due to non-empty scheduling gates")
	stray := w.pending("stray", w.template("web", "", "schedulerName: other"))
	w.wantOutcome(stray, "nowhere")
	w.wantMessage(stray, `no scheduler profile is named "other", so nothing schedules this pod`)
}

func TestNodesNamedByAffinity(t *testing.T) {
	w := newWorld(t)
	w.node("a", "", "")
	b := w.node("b", "", "status: {allocatable: {cpu: 1}}")
	const unhelpful = " preemption: 0/2 nodes are available: 2 Preemption is not helpful for scheduling."
	const onlyB = "0/2 nodes are available: 1 Insufficient cpu, 1 node(s) didn't satisfy plugin(s) [NodeAffinity]." + unhelpful
	naming := func(fields string) *cluster.Template {
		return w.template("web", "cpu: 2", "affinity: {nodeAffinity: {REQUIRED: {nodeSelectorTerms: [{matchFields: ["+fields+"]}]}}}")
	}
	const isA, isB = "{key: metadata.name, operator: In, values: [a]}", "{key: metadata.name, operator: In, values: [b]}"
	w.wantMessage(w.pending("named", naming(isB)), onlyB)
	w.wantMessage(w.pending("torn", naming(isA+", "+isB)), "0/2 nodes are available: pod affinity terms conflict. not found")

	pinned := w.pending("pinned", naming(isA))
	w.st.Pods[pinned].Pinned = b
	w.wantMessage(pinned, onlyB)
	w.st.Nominate(pinned, b)
	w.wantMessage(pinned, "0/2 nodes are available: 1 Insufficient cpu, 1 node(s) didn't satisfy plugin(s) [NodeAffinity NodeResourcesFit]."+unhelpful)
}

func TestAPinnedPodSpreadsOverItsOwnNodeOnly(t *testing.T) {
	w := newWorld(t)
	a := w.node("a", "x", "")
	w.node("b", "y", "")
	agent := w.template("agent", "", spreadOver("ZONE", "DoNotSchedule", "agent", ""))
	w.placed("old", agent, "a")
	pod := w.pending("new", agent)
	w.st.Pods[pod].Pinned = a
	w.wantOutcome(pod, "a")
}

func TestHostPorts(t *testing.T) {
	w := newWorld(t)
	w.node("a", "", "")
	w.placed("old", w.template("old", "", "containers: [{name: c, ports: [{hostPort: 80, hostIP: 10.0.0.1}]}]"), "a")
	const taken = "node(s) didn't have free ports for the requested pod ports"
	for spec, want := range map[string]string{
		"containers: [{name: c, ports: [{hostPort: 80}]}]":                            taken,
		"containers: [{name: c, ports: [{hostPort: 80, protocol: UDP}]}]":             "",
		"containers: [{name: c, ports: [{hostPort: 80, hostIP: 10.0.0.2}]}]":          "",
		"initContainers: [{name: c, ports: [{hostPort: 80}]}]":                        "",
		"initContainers: [{name: c, restartPolicy: Always, ports: [{hostPort: 80}]}]": taken,
	} {
		w.wantReasons(w.pending(spec, w.template("web", "", spec)), want)
	}
}

func TestDeclaredFeatures(t *testing.T) {
	w := newWorld(t)
	w.node("new", "", "status: {declaredFeatures: [UserNamespacesHostNetworkSupport]}")
	w.node("old", "", "")
	w.wantReasons(w.pending("p", w.template("web", "", "hostNetwork: true, hostUsers: false")), "", "node(s) didn't match Pod's required features")
}

func TestHardSpread(t *testing.T) {
	const skewed = "node(s) didn't match pod topology spread constraints"
	const unlabelled, taint = skewed + " (missing required label)", "node(s) had untolerated taint(s)"
	w := newWorld(t)
	w.node("a", "x", "")
	w.node("b", "y", "spec: {taints: [{key: k, effect: NoSchedule}]}")
	w.node("c", "", "")
	old := w.placed("old", w.template("web", "", ""), "a")
	with := func(more string) cluster.PodID {
		return w.pending(more, w.template("web", "", spreadOver("ZONE", "DoNotSchedule", "web", more)))
	}
	w.wantReasons(with(""), skewed, taint, unlabelled)
	w.wantReasons(with("nodeTaintsPolicy: Honor"), "", taint, unlabelled)
	w.wantReasons(with("nodeTaintsPolicy: Honor, minDomains: 2"), skewed, taint, unlabelled)

	w.st.Nodes[w.st.NodeNamed("a")].Failed = true
	w.st.DeletePod(old, cluster.Evicted)
	w.wantReasons(with(""), "", taint, unlabelled)
}

func TestPodAffinity(t *testing.T) {
	const lonely, crowded = "node(s) didn't match pod affinity rules", "node(s) didn't match pod anti-affinity rules"
	w := newWorld(t)
	w.node("a", "x", "")
	w.node("b", "x", "")
	w.node("c", "y", "")
	w.node("d", "", "")
	flock := w.template("flock", "", required("podAffinity", "ZONE", "flock", ""))
	w.wantReasons(w.pending("first", flock), "", "", "", lonely)
	w.placed("leader", flock, "a")
	w.wantReasons(w.pending("second", flock), "", "", lonely, lonely)

	w.wantReasons(w.pending("shy", w.template("shy", "", required("podAntiAffinity", "HOST", "flock", ""))), crowded, "", "", "")
	w.wantReasons(w.pending("abroad", w.template("other/shy", "", required("podAntiAffinity", "HOST", "flock", ""))), "", "", "", "")
	byTeam := w.pending("by team", w.template("other/shy", "", required("podAntiAffinity", "HOST", "flock", "namespaceSelector: {matchLabels: {team: t}}")))
	w.wantReasons(byTeam, "", "", "", "")
	w.object(cluster.Namespaces, "default", "metadata: {labels: {team: t}}")
	w.wantReasons(byTeam, crowded, "", "", "")

	w.placed("grump", w.template("grump", "", required("podAntiAffinity", "ZONE", "web", "")), "c")
	w.wantReasons(w.pending("web", w.template("web", "", "")), "", "", "node(s) didn't satisfy existing pods anti-affinity rules", "")
}

func TestPodsOfAStatefulSetShareAPlanUntilASelectorTellsThemApart(t *testing.T) {
	w := newWorld(t)
	w.node("a", "", "")
	w.node("b", "", "")
	member := func(index string) cluster.PodID {
		pod := w.user("data-"+index, "hostname: db-"+index).Pod.DeepCopy()
		pod.Labels[appsv1.PodIndexLabel] = index
		return w.pending("db-"+index, w.st.Intern(pod))
	}
	first, second := member("0"), member("1")
	w.object(cluster.StorageClasses, "c", waits+"provisioner: p")
	w.claim("data-0")
	w.wantOutcome(first, "a")
	w.wantMessage(second, `0/2 nodes are available: persistentvolumeclaim "data-1" not found. not found`)
	if plans := len(w.s.frameworks.byKey); plans != 1 {
		t.Errorf("there are %d plans", plans)
	}

	w.claim("data-1")
	w.object(cluster.Services, "default/db-1", "spec: {selector: {apps.kubernetes.io/pod-index: '1'}}")
	w.wantScores(first, "PodTopologySpread", "- -")
	w.wantScores(second, "PodTopologySpread", "200 200")
	w.st.RemoveObject(cluster.KeyOf(cluster.Services, "default", "db-1"))

	w.placed("grump", w.template("grump", "", "affinity: {podAntiAffinity: {REQUIRED: [{topologyKey: HOST, labelSelector: {matchLabels: {apps.kubernetes.io/pod-index: '1'}}}]}}"), "a")
	w.wantReasons(first, "", "")
	w.wantReasons(second, "node(s) didn't satisfy existing pods anti-affinity rules", "")
}

func TestSelectorsSeeTheLabelsThatBindingAdds(t *testing.T) {
	for spec, reason := range map[string]string{
		required("podAntiAffinity", "HOST", "db, ZONE: x", ""): reasonPodAntiAffinity,
		spreadOver("HOST", "DoNotSchedule", "db, ZONE: x", ""): reasonSpread,
	} {
		w := newWorld(t)
		w.node("a", "x", "")
		w.node("b", "z", "")
		for i, node := range []string{"a", "a", "b", "b"} {
			w.placed(fmt.Sprint("db", i), w.template("db", "", ""), node)
		}
		w.wantReasons(w.pending("p", w.template("web", "", spec)), reason, "")
	}
}
