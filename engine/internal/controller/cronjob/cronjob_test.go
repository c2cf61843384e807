package cronjob_test

import (
	"testing"
	"time"

	"github.com/schedtest/sched-test/engine/internal/controller/cronjob"
	"github.com/schedtest/sched-test/engine/internal/controller/job"
	"github.com/schedtest/sched-test/engine/internal/testing/looptest"
)

func cronJob(spec string) string {
	return "{apiVersion: batch/v1, kind: CronJob, metadata: {name: report}, spec: {" + spec +
		", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: v1}]}}}}}}"
}

func TestTriggerIgnoresTheConcurrencyPolicy(t *testing.T) {
	c := looptest.New(t, cronjob.New(), job.Controller{})
	id := c.Apply(cronJob("schedule: '@hourly', concurrencyPolicy: Forbid"))
	c.WantPods("")
	cronjob.Trigger(c.Manager, id)
	cronjob.Trigger(c.Manager, id)
	c.WantPods("report-0-0@a report-1-0@b")
}

func TestNothingIsScheduledWithoutAClock(t *testing.T) {
	c := looptest.New(t, cronjob.New(), job.Controller{})
	c.Apply(cronJob("schedule: '* * * * *'"))
	c.Wait(time.Hour)
	c.WantPods("")
}

func TestNamesRunsByTheirMinuteAndKeepsAShortHistory(t *testing.T) {
	c := looptest.New(t, cronjob.New(), job.Controller{})
	c.State.SetClock(time.Unix(6030, 0))
	id := c.Apply(cronJob("schedule: '@every 2m', successfulJobsHistoryLimit: 1"))
	c.Wait(7 * time.Minute)
	c.WantPods("report-102-0@a report-104-0@b report-106-0@a")
	for _, run := range c.State.Workloads[id].Children {
		job.Complete(c.Manager, run)
	}
	c.Settle()
	if left := c.State.Workloads[id].Children; len(left) != 1 || c.State.Workloads[left[0]].Name != "report-106" {
		t.Errorf("the Jobs left are %v", left)
	}
}
