// Package cron reads cron schedules and time zones, with the same result on every machine.
package cron

import (
	"errors"
	"strings"
	"time"

	robfig "github.com/robfig/cron/v3"
)

// Schedule gives the first time after another at which it fires. That is the zero time if there
// is none within five years, as for 30 February.
type Schedule = robfig.Schedule

// Parse reads five fields or a macro such as @daily, with the parser that Kubernetes uses. A
// TZ= or CRON_TZ= before them overrides zone. An empty zone is UTC.
func Parse(schedule, zone string) (Schedule, error) {
	// The library would look the zone up in the machine's own database.
	if hasZone(schedule) {
		prefix, rest, _ := strings.Cut(schedule, " ")
		_, zone, _ = strings.Cut(prefix, "=")
		if schedule = strings.TrimSpace(rest); hasZone(schedule) {
			return nil, errors.New("it has more than one time zone")
		}
	}
	location, err := LoadLocation(zone)
	if err != nil {
		return nil, err
	}
	parsed, err := robfig.ParseStandard(schedule)
	if fields, ok := parsed.(*robfig.SpecSchedule); ok {
		fields.Location = location
	}
	return parsed, err
}

func hasZone(schedule string) bool {
	return strings.HasPrefix(schedule, "TZ=") || strings.HasPrefix(schedule, "CRON_TZ=")
}

// Latest is the last time after one instant, and up to another, at which a schedule fires. It is
// the zero time if there is none.
func Latest(schedule Schedule, after, upTo time.Time) (latest time.Time) {
	for t := schedule.Next(after); !t.IsZero() && !t.After(upTo); t = schedule.Next(t) {
		latest = t
	}
	return latest
}
