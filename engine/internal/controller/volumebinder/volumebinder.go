// Package volumebinder binds the claims that do not wait for a pod, as
// pkg/controller/volume/persistentvolume does.
package volumebinder

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/api"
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
	// If tracked, changed has all the storage that has changed since the last Sync began.
	changed []*api.Object `state:"cache"`
	tracked bool          `state:"cache"`
}

// New makes the loop for an empty cluster.
func New(host loop.Host) *Loop { return &Loop{st: host.State()} }

// Observe implements loop.Loop.
func (l *Loop) Observe(c *cluster.Change) {
	if c.Kind == cluster.ObjectChanged {
		if kind := c.Object.GroupKind(); kind == cluster.Claims || kind == cluster.Volumes || kind == cluster.StorageClasses {
			l.storageChanged, l.changed = true, append(l.changed, c.Object)
		}
	}
}

// Sync implements loop.Loop.
func (l *Loop) Sync(ch choice.Chooser) bool {
	if !l.storageChanged {
		return false
	}
	if l.tracked {
		scheduler.BindChangedClaims(l.st, l.changed, ch)
	} else {
		scheduler.BindImmediateClaims(l.st, ch)
	}
	l.storageChanged, l.changed, l.tracked = false, nil, true
	return true
}

// Clone implements loop.Loop.
func (l *Loop) Clone(host loop.Host) loop.Loop {
	return &Loop{st: host.State(), storageChanged: l.storageChanged, changed: slices.Clip(l.changed), tracked: l.tracked}
}

// AppendKey implements loop.Loop.
func (l *Loop) AppendKey(key []byte) []byte { return loop.AppendFlags(key, l.storageChanged) }
