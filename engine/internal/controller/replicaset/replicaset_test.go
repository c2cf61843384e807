package replicaset_test

import (
	"testing"
	"time"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/barepod"
	"github.com/schedtest/sched-test/engine/internal/controller/replicaset"
	"github.com/schedtest/sched-test/engine/internal/testing/looptest"
)

func TestReplacesALostPod(t *testing.T) {
	c := looptest.New(t, replicaset.Controller{})
	c.Apply(looptest.Workload(cluster.ReplicaSet, "v1", "replicas: 2", ""))
	c.State.DeletePod(c.Pod("web-0"), cluster.Evicted)
	c.WantPods("web-1@b web-2@a")
}

func TestScalesDownPendingThenUnreadyThenYoungPods(t *testing.T) {
	c := looptest.New(t, replicaset.Controller{})
	id := c.Apply(looptest.Workload(cluster.ReplicaSet, "v1", "replicas: 2", ""))
	c.Wait(time.Hour)
	c.Scale(id, 9)
	c.Wait(time.Minute)
	c.State.SetReady(c.Pod("web-1"), false)
	c.Scale(id, 8)
	c.WantPods("web-0@a web-1@b:unready web-2@a web-3@b web-4@a web-5@b web-6@a web-7@b")
	c.Scale(id, 1)
	c.WantPods("web-0@a")
}

func TestAdoptsABarePod(t *testing.T) {
	c := looptest.New(t, replicaset.Controller{}, barepod.Controller{})
	c.Apply("{apiVersion: v1, kind: Pod, metadata: {name: stray, labels: {app: web}}, spec: {containers: [{name: main, image: v1}]}}")
	c.Apply(looptest.Workload(cluster.ReplicaSet, "v1", "replicas: 2", ""))
	c.WantPods("stray@a web-0@b")
}
