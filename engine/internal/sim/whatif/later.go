package whatif

import (
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Later is the world after some time in which nobody changes anything.
func Later(w *sim.World, duration time.Duration) *sim.World {
	c := w.Unwatched()
	wait(c, duration)
	return c
}

func wait(c *sim.World, duration time.Duration) {
	c.Stage = 0
	for done := false; !done && !c.Broken(); c.Settle(choice.First{}) {
		c.Autoscalers.Follow()
		done = c.Wait(duration, choice.First{})
	}
}
