package runner

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/keda"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// scheduleNotes tells of the CronJobs and cron triggers that a scenario with no clock leaves idle while it waits.
func scheduleNotes(p *sim.Program) (notes []string) {
	waits := false
	for _, f := range p.Scenario.Footprints() {
		waits = waits || f.Duration > 0
	}
	if !waits || !p.Scenario.Clock.IsZero() {
		return nil
	}
	var cronJobs, scalers []string
	for _, o := range scenario.Objects(p.Items) {
		if cronJob, ok := o.Typed.(*batchv1.CronJob); ok && o.Group == batchv1.GroupName && !ptr.Deref(cronJob.Spec.Suspend, false) {
			cronJobs = append(cronJobs, o.Title())
		}
		if spec := keda.Parse(o); spec != nil && spec.HasCronTrigger() {
			scalers = append(scalers, o.Title())
		}
	}
	note := func(missed string, idle []string) {
		if slices.Sort(idle); len(idle) > 0 {
			notes = append(notes, "the scenario has no `clock`, so "+missed+" while it waits: "+words.Some(slices.Compact(idle), 3))
		}
	}
	note("no schedule starts a Job", cronJobs)
	note("no cron trigger is active", scalers)
	return notes
}
