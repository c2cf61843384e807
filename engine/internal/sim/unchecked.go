package sim

import (
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// WhyUnchecked says why the simulation cannot tell whether a Pending pod would get a node, if that is so.
func (w *World) WhyUnchecked(pod cluster.PodID) string {
	for _, l := range w.Loops {
		if approximate, ok := l.(loop.Approximate); ok {
			if why := approximate.WhyUnchecked(pod); why != "" {
				return why
			}
		}
	}
	return ""
}
