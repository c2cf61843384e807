package loop

import "github.com/schedtest/sched-test/engine/internal/cluster"

// Approximate is a Loop whose model does not cover every case.
type Approximate interface {
	// WhyUnchecked says why the real loop might get a Pending pod a node where this one cannot
	// tell. It is empty if the pod is sure to stay Pending.
	WhyUnchecked(pod cluster.PodID) string
}
