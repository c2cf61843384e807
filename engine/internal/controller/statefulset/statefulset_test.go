package statefulset_test

import (
	"testing"
	"time"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/nodelifecycle"
	"github.com/schedtest/sched-test/engine/internal/controller/statefulset"
	"github.com/schedtest/sched-test/engine/internal/testing/looptest"
)

func TestOrderedSetStopsAtAPendingPod(t *testing.T) {
	for policy, want := range map[string]int{"OrderedReady": 9, "Parallel": 10} {
		c := looptest.New(t, statefulset.Controller{})
		c.Apply(looptest.Workload(cluster.StatefulSet, "v1", "replicas: 10, podManagementPolicy: "+policy, ""))
		if got := c.State.PodCount(); got != want {
			t.Errorf("%s: %d pods, want %d", policy, got, want)
		}
	}
}

func TestPodOnAFailedNodeIsNotReplaced(t *testing.T) {
	c := looptest.New(t, statefulset.Controller{})
	c.Apply(looptest.Workload(cluster.StatefulSet, "v1", "replicas: 2", ""))
	nodelifecycle.FailNode(c.State, c.Node("b"))
	c.Wait(time.Hour)
	c.WantPods("web-0@a web-1@b:terminating")
}

func TestPartitionHoldsLowerOrdinals(t *testing.T) {
	const spec = "replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}"
	c := looptest.New(t, statefulset.Controller{})
	c.Apply(looptest.Workload(cluster.StatefulSet, "v1", spec, ""))
	id := c.Apply(looptest.Workload(cluster.StatefulSet, "v2", spec, ""))
	c.State.DeletePod(c.Pod("web-0"), cluster.Deleted)
	c.Settle()
	if r := c.Rollout(id); r.Updated != 1 || r.Held != "its partition is 2" {
		t.Errorf("the rollout is %+v", r)
	}
}

func TestClaimsFollowTheRetentionPolicy(t *testing.T) {
	for policy, want := range map[string]int{"Retain": 2, "Delete": 1} {
		c := looptest.New(t, statefulset.Controller{})
		id := c.Apply(looptest.Workload(cluster.StatefulSet, "v1", "replicas: 2, persistentVolumeClaimRetentionPolicy: {whenScaled: "+policy+"}, "+
			"volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]", ""))
		c.Scale(id, 1)
		c.Settle()
		if got := len(c.State.Objects(cluster.Claims)); got != want {
			t.Errorf("%s: %d claims, want %d", policy, got, want)
		}
	}
}

func TestWithNoPartitionTheCountOfOldPodsDecides(t *testing.T) {
	for _, test := range []struct{ deleted, podSpec, want string }{
		{"web-0", "", "v1"},
		{"web-1", "", "v2"},
		{"web-1", "terminationGracePeriodSeconds: 0", "v1"},
	} {
		const spec = "replicas: 3, minReadySeconds: 60, updateStrategy: {type: RollingUpdate}"
		c := looptest.New(t, statefulset.Controller{})
		c.Apply(looptest.Workload(cluster.StatefulSet, "v1", spec, test.podSpec))
		c.Wait(time.Hour)
		c.Apply(looptest.Workload(cluster.StatefulSet, "v2", spec, test.podSpec))
		c.State.DeletePod(c.Pod(test.deleted), cluster.Deleted)
		c.Settle()
		if got := c.State.Pods[c.Pod(test.deleted)].Template.Pod.Spec.Containers[0].Image; got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}
