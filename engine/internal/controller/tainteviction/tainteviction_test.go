package tainteviction_test

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/nodelifecycle"
	"github.com/schedtest/sched-test/engine/internal/controller/replicaset"
	"github.com/schedtest/sched-test/engine/internal/testing/looptest"
)

func taint(c *looptest.Cluster, key string) {
	nodelifecycle.EditNode(c.State, c.Node("a"), func(n *corev1.Node) {
		n.Spec.Taints = append(n.Spec.Taints, corev1.Taint{Key: key, Effect: corev1.TaintEffectNoExecute})
	})
}

func TestEvictsWhenTheTolerationEnds(t *testing.T) {
	c := looptest.New(t, replicaset.Controller{})
	c.Apply(looptest.Workload(cluster.ReplicaSet, "v1", "", ""))
	nodelifecycle.FailNode(c.State, c.Node("a"))
	c.Wait(299 * time.Second)
	c.WantPods("web-0@a:unready")
	c.Wait(time.Second)
	c.WantPods("web-0@a:terminating web-1@b")
	taint(c, corev1.TaintNodeOutOfService)
	c.WantPods("web-1@b")
}

func TestEvictsAtOnceWithNoToleration(t *testing.T) {
	c := looptest.New(t, replicaset.Controller{})
	c.Apply(looptest.Workload(cluster.ReplicaSet, "v1", "", ""))
	taint(c, "retired")
	c.WantPods("web-1@b")
	if want := []string{"evicted default/web-0 from a: taint retired:NoExecute"}; !slices.Equal(c.Events, want) {
		t.Errorf("the events are %q", c.Events)
	}
}

func TestRecoveryCancelsTheTimer(t *testing.T) {
	c := looptest.New(t, replicaset.Controller{})
	c.Apply(looptest.Workload(cluster.ReplicaSet, "v1", "", ""))
	nodelifecycle.FailNode(c.State, c.Node("a"))
	c.Wait(time.Minute)
	nodelifecycle.RecoverNode(c.State, c.Node("a"))
	c.Wait(time.Hour)
	c.WantPods("web-0@a")
}
