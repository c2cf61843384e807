package job_test

import (
	"testing"
	"time"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/job"
	"github.com/schedtest/sched-test/engine/internal/testing/looptest"
)

func TestRunsNoMorePodsThanCompletions(t *testing.T) {
	c := looptest.New(t, job.Controller{})
	id := c.Apply(looptest.Workload(cluster.Job, "v1", "parallelism: 3, completions: 2", ""))
	c.WantPods("web-0@a web-1@b")
	job.Complete(c.Manager, id)
	c.WantPods("")
}

func TestEvictionsCountAgainstTheBackoffLimit(t *testing.T) {
	for policy, want := range map[string]string{
		"": "",
		"podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}": "web-1@a",
	} {
		c := looptest.New(t, job.Controller{})
		c.Apply(looptest.Workload(cluster.Job, "v1", "backoffLimit: 0, "+policy, ""))
		c.State.DeletePod(c.Pod("web-0"), cluster.Evicted)
		c.WantPods(want)
	}
}

func TestFailsAtItsDeadline(t *testing.T) {
	c := looptest.New(t, job.Controller{})
	id := c.Apply(looptest.Workload(cluster.Job, "v1", "activeDeadlineSeconds: 60", ""))
	c.Wait(59 * time.Second)
	c.WantPods("web-0@a")
	c.Wait(time.Second)
	c.WantPods("")
	if got := c.State.Refusal(id); got != "Job was active longer than specified deadline" {
		t.Errorf("the reason is %q", got)
	}
}
