package barepod_test

import (
	"testing"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/barepod"
	"github.com/schedtest/sched-test/engine/internal/controller/restore"
	"github.com/schedtest/sched-test/engine/internal/testing/looptest"
)

func TestIsNotMadeAgain(t *testing.T) {
	c := looptest.New(t, barepod.Controller{})
	c.Apply("{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: main, image: v1}]}}")
	c.WantPods("p@a")
	c.State.DeletePod(c.Pod("p"), cluster.Evicted)
	c.WantPods("")
}

func TestStandsInForAMissingController(t *testing.T) {
	for kind, want := range map[string]string{"ReplicaSet": "p@b", "DaemonSet": "", "Node": ""} {
		c := looptest.New(t, barepod.Controller{})
		restore.Snapshot(c.Manager, c.Read("{apiVersion: v1, kind: Pod, metadata: {name: p, ownerReferences: [{apiVersion: apps/v1, kind: "+kind+
			", name: gone, uid: u, controller: true}]}, spec: {nodeName: a, containers: [{name: main, image: v1}]}}", true))
		c.WantPods("p@a")
		c.State.RemoveNode(c.Node("a"))
		c.WantPods(want)
	}
}
