package whatif

import (
	"math"
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Later is the world after some time in which nobody changes anything. It is nil if the autoscalers need more than mostWork.
func Later(w *sim.World, duration time.Duration, mostWork int64) *sim.World {
	c := w.Unwatched()
	c.ConsolidatesOnlyAtLimits = false
	if !pass(c, duration, c.Autoscalers.Work()+mostWork) {
		return nil
	}
	return c
}

// wait lets time pass for the sake of Pending pods.
func wait(c *sim.World, duration time.Duration) {
	c.ConsolidatesOnlyAtLimits = true
	pass(c, duration, math.MaxInt64)
}

func pass(c *sim.World, duration time.Duration, workLimit int64) (finished bool) {
	c.Stage = 0
	for done := false; !done && !c.Broken(); c.Settle(choice.First{}) {
		if c.Autoscalers.Work() > workLimit {
			return false
		}
		c.Autoscalers.Follow()
		done = c.Wait(duration, choice.First{})
	}
	return true
}
