package deployment_test

import (
	"testing"
	"time"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/deployment"
	"github.com/schedtest/sched-test/engine/internal/controller/replicaset"
	"github.com/schedtest/sched-test/engine/internal/testing/looptest"
)

func start(t *testing.T, spec string) (*looptest.Cluster, cluster.WorkloadID) {
	c := looptest.New(t, deployment.Controller{}, replicaset.Controller{})
	return c, c.Apply(looptest.Workload(cluster.Deployment, "v1", spec, ""))
}

func TestRolloutKeepsToItsStrategy(t *testing.T) {
	for strategy, want := range map[string][2]int{
		"{}":               {3, 5},
		"{type: Recreate}": {0, 4},
		"{rollingUpdate: {maxSurge: 0, maxUnavailable: 2}}":    {2, 4},
		"{rollingUpdate: {maxSurge: 100%, maxUnavailable: 0}}": {4, 8},
	} {
		spec := "replicas: 4, strategy: " + strategy
		c, id := start(t, spec)
		c.Apply(looptest.Workload(cluster.Deployment, "v2", spec, ""))
		if got := [2]int{c.LeastRunning, c.MostPods}; got != want || c.State.Workloads[id].Status.Rolling || c.Rollout(id).Updated != 4 {
			t.Errorf("%s: least running and most pods are %v, want %v; %+v", strategy, got, want, c.Rollout(id))
		}
	}
}

func TestRolloutWithNoRoomToSurgeIsStuck(t *testing.T) {
	const spec = "replicas: 8, strategy: {rollingUpdate: {maxUnavailable: 0}}"
	c, id := start(t, spec)
	c.Apply(looptest.Workload(cluster.Deployment, "v2", spec, ""))
	if r := c.Rollout(id); !c.State.Workloads[id].Status.Rolling || r.Updated != 0 || !r.OnlySurges || r.Waiting {
		t.Errorf("the rollout is %+v", r)
	}
}

func TestRolloutWaitsForMinReadySeconds(t *testing.T) {
	const spec = "replicas: 1, minReadySeconds: 30"
	c, _ := start(t, spec)
	c.Wait(time.Minute)
	c.Apply(looptest.Workload(cluster.Deployment, "v2", spec, ""))
	c.Wait(29 * time.Second)
	c.WantPods("web-0@a web-1@b")
	c.Wait(time.Second)
	c.WantPods("web-1@b")
}

func TestPausedDeploymentScalesButDoesNotRoll(t *testing.T) {
	c, id := start(t, "replicas: 1")
	c.Apply(looptest.Workload(cluster.Deployment, "v2", "replicas: 2, paused: true", ""))
	c.WantPods("web-0@a web-1@b")
	if r := c.Rollout(id); r.Updated != 0 || r.Held == "" {
		t.Errorf("the rollout is %+v", r)
	}
}
