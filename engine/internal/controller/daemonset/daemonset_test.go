package daemonset_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/daemonset"
	"github.com/schedtest/sched-test/engine/internal/controller/nodelifecycle"
	"github.com/schedtest/sched-test/engine/internal/testing/looptest"
)

func TestFollowsNodes(t *testing.T) {
	c := looptest.New(t, daemonset.New())
	c.Apply(looptest.Workload(cluster.DaemonSet, "v1", "", ""))
	c.AddNodes("c")
	nodelifecycle.EditNode(c.State, c.Node("a"), func(n *corev1.Node) { n.Spec.Unschedulable = true })
	nodelifecycle.EditNode(c.State, c.Node("b"), func(n *corev1.Node) {
		n.Spec.Taints = []corev1.Taint{{Key: "retired", Effect: corev1.TaintEffectNoExecute}}
	})
	c.WantPods("web-a@a web-c@c")
}

func TestRolloutKeepsToItsStrategy(t *testing.T) {
	for strategy, want := range map[string][3]int{
		"{}":               {1, 2, 2},
		"{type: OnDelete}": {2, 2, 0},
		"{rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}": {2, 3, 2},
	} {
		c := looptest.New(t, daemonset.New())
		c.Apply(looptest.Workload(cluster.DaemonSet, "v1", "updateStrategy: "+strategy, ""))
		id := c.Apply(looptest.Workload(cluster.DaemonSet, "v2", "updateStrategy: "+strategy, ""))
		if got := [3]int{c.LeastRunning, c.MostPods, c.Rollout(id).Updated}; got != want {
			t.Errorf("%s: least running, most pods and updated are %v, want %v", strategy, got, want)
		}
	}
}

func TestRolloutDeletesAnOutdatedPodOnANodeThatGetsNoNewOne(t *testing.T) {
	for strategy, want := range map[string]int{"{}": 1, "{rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}": 1, "{type: OnDelete}": 2} {
		for _, tainted := range []string{"a", "b"} {
			c := looptest.New(t, daemonset.New())
			c.Apply(looptest.Workload(cluster.DaemonSet, "v1", "updateStrategy: "+strategy, ""))
			nodelifecycle.EditNode(c.State, c.Node(tainted), func(n *corev1.Node) {
				n.Spec.Taints = []corev1.Taint{{Key: "retired", Effect: corev1.TaintEffectNoSchedule}}
			})
			c.WantPods("web-a@a web-b@b")
			c.Apply(looptest.Workload(cluster.DaemonSet, "v2", "updateStrategy: "+strategy, ""))
			if got := len(c.Pods()); got != want {
				t.Errorf("%s with %s tainted: %d pods are left, want %d", strategy, tainted, got, want)
			}
		}
	}
}
