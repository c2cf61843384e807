// Package loop defines a control loop: a controller, a kubelet or an autoscaler.
//
// To add one, implement Loop in a package of its own and list it in sim/loops.go.
package loop

import (
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
)

// Loop watches one cluster and acts on it. It runs whenever it has work, unless it is Periodic.
type Loop interface {
	// Observe sees every change, in order, and notes the work that follows from it.
	Observe(c *cluster.Change)
	// Sync does one piece of work, and reports whether there was any.
	Sync(ch choice.Chooser) bool
	// NextTimer is the next instant at which time alone gives it work, or cluster.Never.
	NextTimer() time.Duration
	// AdvanceTo is called just before the clock moves, which is never past NextTimer.
	AdvanceTo(now time.Duration)
	// Clone makes an independent loop for a clone of the cluster. The host has its State by
	// then, but not its Loops.
	Clone(host Host) Loop
	// AppendKey appends all that it remembers and that bears on what it will do. The search takes
	// states with equal keys to have equal futures. The key must not name a node or a generated pod.
	AppendKey(key []byte) []byte
}

// Periodic is a Loop that polls, as autoscalers do. It runs only while the clock does, and only on
// a settled cluster. Its Sync reports whether it changed the cluster.
type Periodic interface {
	Loop
	// Wake says that the cluster may have changed. It must run at its first period at or after from.
	Wake(from time.Duration)
}

// Host is the simulation that a loop runs in.
type Host interface {
	State() *cluster.State
	// Loops lists every loop, in the order in which they run. Use Find to pick one.
	Loops() []Loop
	// CatchUp has all loops observe the changes so far. A Sync that changes the cluster calls it
	// before each later use of the chooser.
	CatchUp()
	// Bind puts a pod on a node without scheduling it, and binds its claims.
	Bind(pod cluster.PodID, node cluster.NodeID)
	// Adjust applies a VPA's recommendation to a new pod's template.
	Adjust(owner cluster.WorkloadID, t *cluster.Template) *cluster.Template
	// Recording reports whether anybody reads events.
	Recording() bool
	// Eventf adds a line to the step's events.
	Eventf(format string, args ...any)
	// Fail reports an error in the input, which ends the run.
	Fail(err *diag.Error)
}

// Find picks the first loop of a type, which must be among them.
func Find[T any](loops []Loop) T {
	for _, l := range loops {
		if found, ok := l.(T); ok {
			return found
		}
	}
	panic("loop: no loop of the wanted type is registered")
}

// NoTimers is embedded in a loop that only reacts to changes.
type NoTimers struct{}

// NextTimer implements Loop.
func (NoTimers) NextTimer() time.Duration { return cluster.Never }

// AdvanceTo implements Loop.
func (NoTimers) AdvanceTo(time.Duration) {}

// After is some seconds from an instant, or cluster.Never if no scenario could last that long.
func After(instant time.Duration, seconds int64) time.Duration {
	if seconds > 2*int64(limits.VirtualTime/time.Second) {
		return cluster.Never
	}
	return instant + time.Duration(max(seconds, 0))*time.Second
}
