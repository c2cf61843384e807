package runner

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// scheduleNotes tells of the CronJobs that a scenario with no clock leaves idle while it waits.
func scheduleNotes(p *sim.Program) []string {
	waits := false
	for _, f := range p.Scenario.Footprints() {
		waits = waits || f.Duration > 0
	}
	if !waits || !p.Scenario.Clock.IsZero() {
		return nil
	}
	var idle []string
	for _, item := range p.Items {
		if o := item.Object; o != nil && o.Group == batchv1.GroupName {
			if cronJob, ok := o.Typed.(*batchv1.CronJob); ok && !ptr.Deref(cronJob.Spec.Suspend, false) {
				idle = append(idle, o.Title())
			}
		}
	}
	if len(idle) == 0 {
		return nil
	}
	slices.Sort(idle)
	return []string{"the scenario has no `clock`, so no schedule starts a Job while it waits: " + words.Some(slices.Compact(idle), 3)}
}
