package cronjob_test

import (
	"testing"

	"github.com/schedtest/sched-test/engine/internal/controller/cronjob"
	"github.com/schedtest/sched-test/engine/internal/controller/job"
	"github.com/schedtest/sched-test/engine/internal/testing/looptest"
)

func cronJob(spec string) string {
	return "{apiVersion: batch/v1, kind: CronJob, metadata: {name: report}, spec: {" + spec +
		", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: v1}]}}}}}}"
}

func TestTriggerIgnoresTheConcurrencyPolicy(t *testing.T) {
	c := looptest.New(t, cronjob.Controller{}, job.Controller{})
	id := c.Apply(cronJob("schedule: '@hourly', concurrencyPolicy: Forbid"))
	c.WantPods("")
	cronjob.Trigger(c.Manager, id)
	cronjob.Trigger(c.Manager, id)
	c.WantPods("report-0-0@a report-1-0@b")
}
