package cluster

import "time"

// SetClock gives the date and time at which Now is zero, for this state and all related to it.
func (s *State) SetClock(start time.Time) { s.shared.clock = start.UTC() }

// Clock is the date and time at which Now is zero. It is the zero time if the scenario has no
// clock, and then nothing follows a schedule.
func (s *State) Clock() time.Time { return s.shared.clock }

// Date is the present date and time, if there is a Clock.
func (s *State) Date() time.Time { return s.shared.clock.Add(s.Now) }

// Instant is the value of Now at a date. The zero time gives Never.
func (s *State) Instant(date time.Time) time.Duration {
	if date.IsZero() {
		return Never
	}
	return date.Sub(s.shared.clock)
}
