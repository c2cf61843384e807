package kubelet_test

import (
	"strings"
	"testing"
	"time"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/job"
	"github.com/schedtest/sched-test/engine/internal/controller/replicaset"
	"github.com/schedtest/sched-test/engine/internal/testing/looptest"
)

func TestRejectsAPodWithNodeName(t *testing.T) {
	for podSpec, want := range map[string]string{
		"os: {name: windows}":       "PodOSNotSupported",
		"nodeSelector: {disk: ssd}": "Predicate NodeAffinity failed",
		"":                          "OutOfcpu: Node didn't have enough resource: cpu, requested: 1000, used: 4000, capacity: 4000",
	} {
		c := looptest.New(t, replicaset.Controller{})
		id := c.Apply(looptest.Workload(cluster.ReplicaSet, "v1", "replicas: 5", "nodeName: a, "+podSpec))
		if got := c.State.Refusal(id); !strings.Contains(got, want) || c.Rejected() != id {
			t.Errorf("%s: the refusal is %q, want %q", podSpec, got, want)
		}
	}
}

func TestStopsAPodAtItsDeadline(t *testing.T) {
	c := looptest.New(t, job.Controller{})
	c.Apply(looptest.Workload(cluster.Job, "v1", "", "activeDeadlineSeconds: 60"))
	c.Wait(59 * time.Second)
	c.WantPods("web-0@a")
	c.Wait(time.Second)
	c.WantPods("web-1@a")
}
