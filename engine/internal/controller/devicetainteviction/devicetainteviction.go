// Package devicetainteviction deletes the pods whose devices have a NoExecute taint. It follows
// pkg/controller/devicetainteviction, less its limit on the rate.
package devicetainteviction

import (
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/dra"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// Loop implements loop.Loop.
type Loop struct {
	host loop.Host `state:"derived"`
	// taints is never changed in place.
	taints []taint `state:"keyed"`
	// retainted means that the taints may have changed.
	retainted bool `state:"keyed"`
	// due is when some pod may have to go.
	due time.Duration `state:"keyed"`
}

type taint struct {
	dra.EvictingTaint `state:"derived"`
	added             time.Duration `state:"keyed"`
}

// New makes the loop for an empty cluster.
func New(host loop.Host) *Loop { return &Loop{host: host, due: cluster.Never} }

// Clone implements loop.Loop.
func (l *Loop) Clone(host loop.Host) loop.Loop {
	c := *l
	c.host = host
	return &c
}

// AppendKey implements loop.Loop. Which taints there are follows from the catalog.
func (l *Loop) AppendKey(key []byte) []byte {
	key = loop.AppendFlags(loop.AppendInts(key, l.due, time.Duration(len(l.taints))), l.retainted)
	for _, t := range l.taints {
		key = loop.AppendInts(key, t.added)
	}
	return key
}

// NextTimer implements loop.Loop.
func (l *Loop) NextTimer() time.Duration { return l.due }

// AdvanceTo implements loop.Loop.
func (*Loop) AdvanceTo(time.Duration) {}

// Observe implements loop.Loop.
func (l *Loop) Observe(c *cluster.Change) {
	switch {
	case c.Kind == cluster.ObjectChanged:
		kind := c.Object.GroupKind()
		l.retainted = l.retainted || kind == cluster.ResourceSlices || kind == cluster.DeviceTaintRules
	case c.Kind == cluster.PodBound && len(l.taints) > 0 && c.Template.MayUseDevices():
		l.due = l.host.State().Now
	}
}

// Sync implements loop.Loop.
func (l *Loop) Sync(choice.Chooser) (evicted bool) {
	st := l.host.State()
	if l.retainted {
		l.readTaints(st)
	}
	if l.due > st.Now {
		return false
	}
	l.due = cluster.Never
	var pods []cluster.PodID
	for id, pod := range st.AllPods() {
		if !pod.Pending() && !pod.Terminating && pod.Template.MayUseDevices() {
			pods = append(pods, id)
		}
	}
	st.SortPods(pods)
	for _, id := range pods {
		pod := &st.Pods[id]
		if when, cause := l.evictionTime(st, pod); when > st.Now {
			l.due = min(l.due, when)
		} else {
			l.host.Eventf("evicted %s from %s for the device taint %s", pod.FullName(), st.Nodes[pod.Node].Name, cause)
			st.DeletePod(id, cluster.Evicted)
			evicted = true
		}
	}
	return evicted
}

func (l *Loop) readTaints(st *cluster.State) {
	var taints []taint
	for _, found := range dra.EvictingTaints(st) {
		added := st.Now
		if i := slices.IndexFunc(l.taints, func(t taint) bool { return t.ID == found.ID }); i >= 0 {
			added = l.taints[i].added
		}
		taints = append(taints, taint{found, added})
	}
	if l.taints, l.retainted, l.due = taints, false, cluster.Never; len(taints) > 0 {
		l.due = st.Now
	}
}

func (l *Loop) evictionTime(st *cluster.State, pod *cluster.Pod) (when time.Duration, cause string) {
	when = cluster.Never
	for _, held := range dra.DevicesOf(st, pod) {
		for _, t := range l.taints {
			if seconds, evicts := t.Evicts(&held); evicts && loop.After(t.added, seconds) < when {
				when, cause = loop.After(t.added, seconds), t.Key()
			}
		}
	}
	return when, cause
}
