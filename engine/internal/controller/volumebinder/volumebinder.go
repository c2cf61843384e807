// Package volumebinder binds the claims that do not wait for a pod, as
// pkg/controller/volume/persistentvolume does.
package volumebinder

import (
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
)

// Loop binds claims after any change to storage.
type Loop struct {
	loop.NoTimers  `state:"derived"`
	st             *cluster.State `state:"derived"`
	storageChanged bool           `state:"keyed"`
}

// New makes the loop for an empty cluster.
func New(host loop.Host) *Loop { return &Loop{st: host.State()} }

// Observe implements loop.Loop.
func (l *Loop) Observe(c *cluster.Change) {
	if c.Kind == cluster.ObjectChanged {
		kind := c.Object.GroupKind()
		l.storageChanged = l.storageChanged || kind == cluster.Claims || kind == cluster.Volumes || kind == cluster.StorageClasses
	}
}

// Sync implements loop.Loop.
func (l *Loop) Sync(ch choice.Chooser) bool {
	if !l.storageChanged {
		return false
	}
	l.storageChanged = false
	scheduler.BindImmediateClaims(l.st, ch)
	return true
}

// Clone implements loop.Loop.
func (l *Loop) Clone(host loop.Host) loop.Loop {
	return &Loop{st: host.State(), storageChanged: l.storageChanged}
}

// AppendKey implements loop.Loop.
func (l *Loop) AppendKey(key []byte) []byte { return loop.AppendFlags(key, l.storageChanged) }
