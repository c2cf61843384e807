package admission

import (
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/schedtest/sched-test/engine/internal/cron"
)

// schedule follows validateScheduleFormat and validateTimeZone in pkg/apis/batch/validation/validation.go.
func (v *validator) schedule(spec *batchv1.CronJobSpec) {
	if spec.Schedule != "" {
		at := specPath.Child("schedule")
		if strings.Contains(spec.Schedule, "TZ") {
			v.add(field.Invalid(at.field(), spec.Schedule, "cannot use TZ or CRON_TZ in schedule, use timeZone field instead"))
		} else if _, err := cron.Parse(spec.Schedule, ""); err != nil {
			v.add(field.Invalid(at.field(), spec.Schedule, err.Error()))
		}
	}
	if zone := spec.TimeZone; zone != nil {
		at := specPath.Child("timeZone")
		v.invalidIf(*zone == "", at, *zone, "timeZone must be nil or non-empty string")
		if _, err := cron.LoadLocation(*zone); err != nil {
			v.add(field.Invalid(at.field(), *zone, err.Error()))
		}
	}
	if seconds := spec.StartingDeadlineSeconds; seconds != nil {
		v.invalidIf(*seconds < 0, specPath.Child("startingDeadlineSeconds"), *seconds, "must be greater than or equal to 0")
	}
}
