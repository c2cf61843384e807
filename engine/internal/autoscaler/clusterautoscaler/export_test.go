package clusterautoscaler

import (
	"fmt"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
)

type cloningHost struct{ autoscaler.Host }

func (cloningHost) Rearrange(*cluster.State, []cluster.PodID) *scheduler.Rearrangement { return nil }

// Plain is a copy that remembers no assessment, and binds the pods that it tries in a clone.
func (l *Loop) Plain() *Loop { return l.Clone(cloningHost{l.host}).(*Loop) }

// Unneeded also reports whether it found them without a clone.
func (l *Loop) Unneeded(ch choice.Chooser) (nodes []cluster.NodeID, rearranged bool) {
	s := l.findUnneeded(ch, false)
	_, rearranged = s.simulated.(*rearrangedRemovals)
	return s.unneeded, rearranged
}

// Packing says which pods the booting nodes leave over, and what each pool could do for those. It
// also reports whether it found that without binding them.
func (l *Loop) Packing() (text string, rearranged bool) {
	d := l.demand(nil)
	text = fmt.Sprint(slices.Sorted(slices.Values(d.pods)))
	for _, pool := range l.pools {
		o := l.option(&d, pool, choice.First{}, nil)
		text += fmt.Sprint(o.shapes, o.pods, o.requested)
	}
	if d.booting != nil {
		_, rearranged = d.booting.placer.(*scheduler.Rearrangement)
	}
	return text, rearranged
}
