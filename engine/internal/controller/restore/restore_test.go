package restore_test

import (
	"fmt"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/deployment"
	"github.com/schedtest/sched-test/engine/internal/controller/replicaset"
	"github.com/schedtest/sched-test/engine/internal/controller/restore"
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
