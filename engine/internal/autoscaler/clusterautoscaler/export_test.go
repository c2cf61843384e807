package clusterautoscaler

import (
	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
)

type cloningHost struct{ autoscaler.Host }

func (cloningHost) Rearrange(*cluster.State, []cluster.PodID) *scheduler.Rearrangement { return nil }

// Plain is a copy that remembers no assessment, and simulates removals on a clone.
func (l *Loop) Plain() *Loop { return l.Clone(cloningHost{l.host}).(*Loop) }

// Unneeded also reports whether it found them without a clone.
func (l *Loop) Unneeded(ch choice.Chooser) (nodes []cluster.NodeID, rearranged bool) {
	s := l.findUnneeded(ch, false)
	_, rearranged = s.simulated.(*rearrangedRemovals)
	return s.unneeded, rearranged
}
