package sim

import (
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/limits"
)

// Wait jumps from one timer to the next. At each instant the controllers settle before the
// autoscalers look, and again after each one that acts.
func (w *World) Wait(duration time.Duration, ch choice.Chooser) (done bool) {
	now := w.State.Now
	if !w.waiting {
		if duration > limits.VirtualTime-now {
			w.Errors.Addf(w.StepPos(), "the waits add up to more than the limit of %d days", limits.VirtualTime/(24*time.Hour))
			return true
		}
		w.until, w.waiting = now+duration, true
		w.Autoscalers.Wake()
	}
	if w.Autoscalers.Tick(ch) {
		return false
	}
	if now == w.until {
		w.Autoscalers.Conclude()
		w.waiting = false
		return true
	}
	timer := w.NextTimer()
	next := min(timer, w.Autoscalers.NextTimer(), w.until)
	w.AdvanceTo(next)
	if next == timer {
		w.Autoscalers.Disturb()
	}
	return false
}

// StopWaiting ends a Wait early, so that the next one begins afresh.
func (w *World) StopWaiting() { w.waiting = false }
