package restore_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/barepod"
	"github.com/schedtest/sched-test/engine/internal/controller/deployment"
	"github.com/schedtest/sched-test/engine/internal/controller/replicaset"
	"github.com/schedtest/sched-test/engine/internal/controller/restore"
	"github.com/schedtest/sched-test/engine/internal/controller/statefulset"
	"github.com/schedtest/sched-test/engine/internal/testing/looptest"
)

func shown(name, node, phase string) string {
	return fmt.Sprintf("\n---\n{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: web, pod-template-hash: abc}, "+
		"ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-abc, uid: u, controller: true}]}, "+
		"spec: {nodeName: %s, containers: [{name: main, image: v1}]}, status: {phase: %s}}", name, node, phase)
}

func TestPodsStayWhereTheyAreShown(t *testing.T) {
	c := looptest.New(t, deployment.Controller{}, replicaset.Controller{})
	restore.Snapshot(c.Manager, c.Read(looptest.Workload(cluster.Deployment, "v1", "replicas: 2", "")+
		shown("x", "b", "Running")+shown("z", "b", "Running")+shown("done", "a", "Succeeded"), true))
	c.WantPods("x@b z@b")
	if x, z := c.State.Pods[c.Pod("x")], c.State.Pods[c.Pod("z")]; x.Template != z.Template {
		t.Error("two replicas do not share a template")
	}
}

func TestReplicasKeepTheirOwnNodesAndTimes(t *testing.T) {
	var text strings.Builder
	for owned, metadata := range []string{`"labels":{}`, `"labels":{"app":"web"},"ownerReferences":[{"apiVersion":"apps/v1","kind":"ReplicaSet","name":"web","uid":"u","controller":true}]`} {
		for i, node := range []string{"a", "b"} {
			fmt.Fprintf(&text, `
---
{"apiVersion":"v1","kind":"Pod","metadata":{"name":"%s%d","creationTimestamp":"2026-01-01T0%d:00:00Z",%s},`+
				`"spec":{"nodeName":%[1]q,"containers":[{"name":"main","image":"v1"}]},"status":{"startTime":"2026-01-01T0%[3]d:30:00Z"}}`, node, owned, i, metadata)
		}
	}
	c := looptest.New(t, replicaset.Controller{}, barepod.Controller{})
	live := c.Read(looptest.Workload(cluster.ReplicaSet, "v1", "replicas: 2", "")+text.String(), true)
	if live[2].Replica == nil || live[4].Replica == nil {
		t.Fatal("the pods were not read as replicas")
	}
	restore.Snapshot(c.Manager, live)
	c.WantPods("a0@a a1@a b0@b b1@b")
	for name, created := range map[string]time.Duration{"a0": -150 * time.Minute, "a1": -150 * time.Minute, "b0": -90 * time.Minute, "b1": -90 * time.Minute} {
		if p := c.State.Pods[c.Pod(name)]; p.Created != created || p.Started != created+30*time.Minute {
			t.Errorf("%s was created at %s and started at %s", name, p.Created, p.Started)
		}
	}
	if bare := c.State.Workloads[c.State.Pods[c.Pod("b0")].Owner]; bare.Typed.GetName() != "b0" || bare.PodTemplate.Spec.NodeName != "b" {
		t.Errorf("b0 is kept as %s on %s", bare.Typed.GetName(), bare.PodTemplate.Spec.NodeName)
	}
}

func containers(c *looptest.Cluster, pod string) string {
	var names []string
	for container := range admission.Containers(&c.State.Pods[c.Pod(pod)].Template.Pod.Spec) {
		names = append(names, container.Name)
	}
	return strings.Join(names, " ")
}

func TestNewPodsGetTheSidecarsOfTheirSiblings(t *testing.T) {
	const injected = "initContainers: [{name: istio-init, image: i}], containers: [{name: vault-agent, image: v}, {name: main"
	for _, test := range []struct{ shown, labels, want string }{
		{injected, "", "main vault-agent istio-init"},
		{injected, ", sidecar.istio.io/inject: 'false'", "main vault-agent"},
		// This pod is not the template with something added.
		{"containers: [{name: one, image: v}, {name: other", "", "main"},
	} {
		c := looptest.New(t, deployment.Controller{}, replicaset.Controller{})
		restore.Snapshot(c.Manager, c.Read(looptest.Workload(cluster.Deployment, "v1", "", "")+strings.Replace(shown("x", "a", "Running"), "containers: [{name: main", test.shown, 1), true))
		c.Apply(strings.Replace(looptest.Workload(cluster.Deployment, "v2", "", ""), "{labels: {app: web", "{labels: {app: web"+test.labels, 1))
		if got := containers(c, "web-0"); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestPodBelowThePartitionComesBackWithItsOldTemplate(t *testing.T) {
	set := strings.TrimSuffix(looptest.Workload(cluster.StatefulSet, "v2", "updateStrategy: {rollingUpdate: {partition: 1}}", ""), "}")
	c := looptest.New(t, statefulset.Controller{})
	restore.Snapshot(c.Manager, c.Read(set+`, status: {currentRevision: old, updateRevision: new}}
---
{apiVersion: v1, kind: Pod, spec: {nodeName: a, containers: [{name: earlier, image: v1}]}, metadata: {name: web-0,
  labels: {app: web, controller-revision-hash: old}, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: web, uid: u, controller: true}]}}`, true))
	c.State.DeletePod(c.Pod("web-0"), cluster.Evicted)
	if c.Settle(); containers(c, "web-0") != "earlier" {
		t.Errorf("got %q", containers(c, "web-0"))
	}
}

func TestReplicaSetKeepsTheSizeThatItWasScaledFor(t *testing.T) {
	set := strings.Replace(looptest.Workload(cluster.ReplicaSet, "v1", "replicas: 3", ""), "name: web", `name: web-abc,
  annotations: {deployment.kubernetes.io/desired-replicas: "3", deployment.kubernetes.io/max-replicas: "4"},
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: u, controller: true}]`, 1)
	c := looptest.New(t, deployment.Controller{}, replicaset.Controller{})
	restore.Snapshot(c.Manager, c.Read(looptest.Workload(cluster.Deployment, "v1", "replicas: 8", "")+"\n---\n"+set, true))
	if got := c.State.Workloads[1].Status; got.Desired != 3 || got.Max != 4 {
		t.Errorf("got %+v", got)
	}
}
