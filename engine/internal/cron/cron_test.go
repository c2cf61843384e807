package cron

import (
	"strings"
	"testing"
	"time"
)

func TestNext(t *testing.T) {
	for _, test := range []struct{ schedule, zone, after, want string }{
		{"*/15 * * * *", "", "2026-01-05T00:00:00Z", "2026-01-05T00:15:00Z"},
		{"@daily", "Asia/Kolkata", "2026-01-05T00:00:00Z", "2026-01-05T18:30:00Z"},
		{"0 9 * * MON", "Europe/Berlin", "2026-01-05T00:00:00Z", "2026-01-05T08:00:00Z"},
		{"CRON_TZ=Europe/Berlin 0 9 * * *", "Asia/Tokyo", "2026-07-01T00:00:00Z", "2026-07-01T07:00:00Z"},
		// Summer time skips 02:30 on 8 March.
		{"30 2 * * *", "America/New_York", "2026-03-08T00:00:00Z", "2026-03-09T06:30:00Z"},
		// Mexico had summer time until 2022.
		{"0 12 * * *", "America/Mexico_City", "2022-07-01T00:00:00Z", "2022-07-01T17:00:00Z"},
		{"0 12 * * *", "America/Mexico_City", "2023-07-01T00:00:00Z", "2023-07-01T18:00:00Z"},
		{"0 0 30 2 *", "", "2026-01-05T00:00:00Z", "0001-01-01T00:00:00Z"},
	} {
		schedule, err := Parse(test.schedule, test.zone)
		if err != nil {
			t.Fatal(err)
		}
		after, _ := time.Parse(time.RFC3339, test.after)
		if got := schedule.Next(after).UTC().Format(time.RFC3339); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestRefuses(t *testing.T) {
	for _, test := range [][2]string{{"TZ=0", ""}, {"TZ=UTC TZ=0", ""}, {"* * * *", ""}, {"61 * * * *", ""}, {"@daily", "Local"}, {"@daily", "europe/berlin"}} {
		if _, err := Parse(test[0], test[1]); err == nil {
			t.Errorf("%q is accepted", test)
		}
	}
}

func TestEveryZoneLoads(t *testing.T) {
	for line := range strings.Lines(zones) {
		if name, _, isZone := strings.Cut(line, "\t"); isZone {
			if _, err := LoadLocation(name); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}
