package engine_test

import (
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine"
)

const everyMinute = `nodes: {name: node}
clock: 2026-01-05T00:00:00Z
expect: {pods: sync, total: 0}
manifests: {apiVersion: batch/v1, kind: CronJob, metadata: {name: sync}, spec: {schedule: "* * * * *",
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: sync, resources: {requests: {cpu: 1}}}]}}}}}}
`

func TestTooManyScheduledRunsAreAnError(t *testing.T) {
	t.Parallel()
	replacing := strings.Replace(everyMinute, "schedule:", "concurrencyPolicy: Replace, schedule:", 1)
	runTo(t, engine.Error, scenarioOf(t, replacing+"steps: {wait: 30d}"), engine.Options{}, "more than the limit of 20000 Jobs")
}

func BenchmarkScheduledWeek(b *testing.B) {
	for _, runs := range []struct{ name, timing string }{{"hanging", ""}, {"ending", "timing: {pods: sync, run: 30s}"}} {
		b.Run(runs.name, func(b *testing.B) {
			s := scenarioOf(b, everyMinute+"races: off\nsteps: {wait: 7d}\n"+runs.timing)
			for b.Loop() {
				runTo(b, engine.Pass, s, engine.Options{})
			}
		})
	}
}
