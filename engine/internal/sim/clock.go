package sim

import (
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/limits"
)

// The stages of a wait.
const (
	waitBegins = iota
	timePasses
)

// Wait jumps from one timer to the next. At each instant the controllers settle before the
// autoscalers look, and again after each one that acts.
func (w *World) Wait(duration time.Duration, ch choice.Chooser) (done bool) {
	now, env := w.State.Now, autoscaleEnv{w}
	if w.Stage == waitBegins {
		if duration > limits.VirtualTime-now {
			w.Errors.Addf(w.StepPos(), "the waits add up to more than the limit of %d days", limits.VirtualTime/(24*time.Hour))
			return true
		}
		w.until, w.Stage = now+duration, timePasses
		w.Autoscalers.Wake(now)
	}
	if w.Autoscalers.Tick(env, ch) {
		return false
	}
	if now == w.until {
		w.Autoscalers.Conclude(env)
		return true
	}
	timer := w.NextTimer()
	next := min(timer, w.Autoscalers.Next(), w.until)
	w.Autoscalers.Elapse(w.State, next)
	w.AdvanceTo(next)
	if next == timer {
		w.Autoscalers.Disturb(next)
	}
	return false
}
