package autoscaler

import (
	"iter"
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// The turns within one instant. A Loop's own turn is its place among the loops.
const (
	controllersTurn = -2
	bootTurn        = -1
)

// Set gives the autoscalers among a world's loops their turns, and asks questions of them all.
// What they remember is in the loops themselves.
type Set struct {
	host  Host   `state:"derived"`
	loops []Loop `state:"derived"`
	// followed is the ObjectVersion of which the loops have taken note.
	followed int64 `state:"cache"`
	work     int64 `state:"cache"`
}

// In is the set in a world that has its loops: a new one, or a clone of the set's own.
func (s Set) In(host Host) Set {
	s.host, s.loops = host, make([]Loop, 0, len(s.loops))
	for _, l := range host.Loops() {
		if a, ok := l.(Loop); ok {
			s.loops = append(s.loops, a)
		}
	}
	return s
}

// all yields the loops that implement an interface.
func all[T any](s *Set) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, l := range s.loops {
			if t, ok := l.(T); ok && !yield(t) {
				return
			}
		}
	}
}

// Follow has each loop take note of objects that came, changed or went.
func (s *Set) Follow() {
	if version := s.host.State().ObjectVersion; s.followed != version {
		s.followed = version
		for _, l := range s.loops {
			l.Follow()
		}
	}
}

// HoldReplicas takes the turns of the loops that set replica counts, in this world and not in its clones.
func (s *Set) HoldReplicas() {
	s.loops = slices.DeleteFunc(s.loops, func(l Loop) bool {
		_, ofWorkloads := l.(WorkloadAutoscaler)
		_, vertical := l.(VerticalAutoscaler)
		return ofWorkloads && !vertical
	})
}

// Wake says that a wait begins: steps may have changed anything since the last.
func (s *Set) Wake() { s.wakeAfter(len(s.loops)) }

// Disturb says that a controller's timer has changed the cluster, ahead of this instant's Tick.
func (s *Set) Disturb() { s.wakeAfter(controllersTurn) }

// wakeAfter makes every loop run at its first instant after a change in some turn.
func (s *Set) wakeAfter(changed int) {
	now := s.host.State().Now
	for turn, l := range s.loops {
		if turn > changed {
			l.Wake(now)
		} else {
			l.Wake(now + 1)
		}
	}
}

// NextTimer is the first instant at which Tick has something to do, or cluster.Never.
func (s *Set) NextTimer() time.Duration {
	at, _ := s.next()
	return at
}

func (s *Set) next() (at time.Duration, first int) {
	at, first = cluster.Never, bootTurn
	for l := range all[NodeAutoscaler](s) {
		at = min(at, l.NextBoot())
	}
	for turn, l := range s.loops {
		if due := l.NextTimer(); due < at {
			at, first = due, turn
		}
	}
	return at, first
}

// Tick runs the loops that are due until one changes the cluster, and reports whether one did.
// The cluster must then settle, and Tick be called again if NextTimer is still this instant.
func (s *Set) Tick(ch choice.Chooser) bool {
	st := s.host.State()
	for at, turn := s.next(); at <= st.Now; at, turn = s.next() {
		pass := int64(20 + len(st.Nodes) + len(st.Pods))
		if turn == bootTurn {
			s.work += pass
			for l := range all[NodeAutoscaler](s) {
				l.Boot()
			}
		} else {
			changed := s.loops[turn].Sync(ch)
			if s.work += pass * s.loops[turn].Passes(); !changed {
				continue
			}
		}
		s.wakeAfter(turn)
		return true
	}
	return false
}

// Work counts the visits to nodes and pods so far, for the search's budget.
func (s *Set) Work() int64 { return s.work }

// Conclude ends a wait with events that say why each autoscaler does no more.
func (s *Set) Conclude() {
	if s.host.Recording() {
		for _, l := range s.loops {
			l.Conclude()
		}
	}
}
