// Package attachdetach moves a ReadWriteOnce volume to a pod that waits for it, once its last pod on
// another node is gone. It follows pkg/controller/volume/attachdetach/reconciler/reconciler.go.
package attachdetach

import (
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// Loop lets pods start that were blocked by cluster.VolumeInUse.
type Loop struct {
	loop.NoTimers `state:"derived"`
	st            *cluster.State `state:"derived"`
	// released is set when some waiting pod may be able to attach its volumes.
	released bool `state:"keyed"`
}

// New makes the loop for an empty cluster.
func New(host loop.Host) *Loop { return &Loop{st: host.State()} }

// Clone implements loop.Loop.
func (l *Loop) Clone(host loop.Host) loop.Loop { return &Loop{st: host.State(), released: l.released} }

// AppendKey implements loop.Loop.
func (l *Loop) AppendKey(key []byte) []byte { return loop.AppendFlags(key, l.released) }

// Observe implements loop.Loop.
func (l *Loop) Observe(c *cluster.Change) {
	if c.Kind == cluster.PodRemoved && c.Node != cluster.NoNode && !l.released {
		for p := range l.st.PodsSharingClaims(c.Template) {
			l.released = l.released || l.st.Pods[p].Blocked == cluster.VolumeInUse
		}
	}
}

// Sync starts one pod. Which of several gets a volume is left to chance.
func (l *Loop) Sync(ch choice.Chooser) bool {
	if !l.released {
		return false
	}
	var free []cluster.PodID
	for pod, p := range l.st.AllPods() {
		if p.Blocked == cluster.VolumeInUse && !p.Terminating {
			if _, holder := l.st.VolumeHolder(p.Template, p.Node); holder == cluster.NoPod {
				free = append(free, pod)
			}
		}
	}
	if len(free) == 0 {
		l.released = false
		return true
	}
	l.st.Unblock(ch.Pod(l.st, choice.Tie{Kind: choice.Other, What: "the first to attach its volume"}, free))
	return true
}
