package eviction_test

import (
	"testing"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/daemonset"
	"github.com/schedtest/sched-test/engine/internal/controller/eviction"
	"github.com/schedtest/sched-test/engine/internal/controller/replicaset"
	"github.com/schedtest/sched-test/engine/internal/testing/looptest"
)

func TestEvictsWithinTheBudget(t *testing.T) {
	c := looptest.New(t, replicaset.Controller{})
	c.Apply("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}}")
	c.Apply(looptest.Workload(cluster.ReplicaSet, "v1", "replicas: 3", ""))
	eviction.Evict(c.Host, c.Pods(), "drain", choice.First{})
	if got := eviction.Refusal(c.State, &c.State.Pods[c.Pod("web-1")]); got != "The disruption budget web needs 2 healthy pods and has 2 currently" {
		t.Errorf("the refusal is %q", got)
	}
	c.WantPods("web-1@b web-2@a web-3@a")
}

func TestDrainLeavesDaemonSets(t *testing.T) {
	for kind, want := range map[cluster.Kind]bool{cluster.ReplicaSet: true, cluster.DaemonSet: false} {
		c := looptest.New(t, replicaset.Controller{}, daemonset.New())
		c.Apply(looptest.Workload(kind, "v1", "", ""))
		if got := eviction.Drainable(c.State, &c.State.Pods[c.Pods()[0]]); got != want {
			t.Errorf("%s: drainable is %v", kind, got)
		}
	}
}
