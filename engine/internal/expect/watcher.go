package expect

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/match"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// watcher follows a run for the expectations that are about what happens during a step.
type watcher struct {
	plan    *Plan
	watches []watch
	// excused counts the reports that were excused after the last step. It is never changed in place.
	excused map[charge]int
}

// watch has one tally or, under `each`, one for every top workload by its ID.
type watch struct {
	*scenario.Expectation
	tallies []tally
}

type tally struct {
	touched                bool
	running, fewest, most  int
	evicted, preempted     int
	low, high              moment
	evictions, preemptions []moment
}

// moment is a change to a pod, kept to be told.
type moment struct {
	at    time.Duration
	pod   string
	node  cluster.NodeID
	kind  cluster.ChangeKind
	cause cluster.Cause
}

// Watcher makes the watcher for one run.
func (p *Plan) Watcher() sim.Watcher { return &watcher{plan: p} }

func (j *judge) watcher() *watcher { return j.world.Watcher.(*watcher) }

// Begin implements sim.Watcher.
func (w *watcher) Begin(world *sim.World) {
	w.watches = nil
	for _, e := range w.plan.steps[world.Step] {
		if e.Evicted != nil || e.Preempted != nil || e.MinRunning != nil || e.MaxRunning != nil {
			w.watches = append(w.watches, watch{Expectation: e})
		}
	}
	s := newSelecting(world.Scope(), len(w.watches))
	for i := range w.watches {
		x := &w.watches[i]
		for _, id := range s.livePods(x.Pods, x.Namespace) {
			if p := &s.Pods[id]; p.Running() && !s.takes(x.Except, x.Namespace, id) {
				t := x.tally(s.State, p.Owner)
				t.running++
				t.fewest, t.most = t.running, t.running
			}
		}
	}
}

func (x *watch) tally(st *cluster.State, owner cluster.WorkloadID) *tally {
	i := 0
	if x.EachWorkload {
		i = int(st.Top(owner))
	}
	if missing := i + 1 - len(x.tallies); missing > 0 {
		x.tallies = append(x.tallies, make([]tally, missing)...)
	}
	x.tallies[i].touched = true
	return &x.tallies[i]
}

// Observe implements sim.Watcher.
func (w *watcher) Observe(st *cluster.State, changes []cluster.Change) {
	for i := range w.watches {
		for k := range changes {
			if c := &changes[k]; c.Running != 0 || c.Cause != cluster.Deleted || c.Kind == cluster.PodTemplateChanged {
				w.watches[i].observe(match.Scope{State: st}, c)
			}
		}
	}
}

func (x *watch) observe(s match.Scope, c *cluster.Change) {
	tallyOf := func(t *cluster.Template, owner cluster.WorkloadID) *tally {
		if !s.Pod(x.Pods, x.Namespace, c.Name, t, owner) || s.Pod(x.Except, x.Namespace, c.Name, t, owner) {
			return nil
		}
		return x.tally(s.State, owner)
	}
	now := moment{s.Now, c.Name, c.Node, c.Kind, c.Cause}
	if c.Kind != cluster.PodTemplateChanged {
		tallyOf(c.Template, c.Owner).count(int(c.Running), now)
		return
	}
	// A pod with new labels or a new owner may leave one tally and join another.
	stays := (tallyOf(c.Was, c.WasOwner) == nil) == (tallyOf(c.Template, c.Owner) == nil) && (!x.EachWorkload || s.Top(c.WasOwner) == s.Top(c.Owner))
	if c.WasRunning && !stays {
		tallyOf(c.Was, c.WasOwner).count(-1, now)
		tallyOf(c.Template, c.Owner).count(1, now)
	}
}

// count does nothing to a nil tally, which is that of the pods that are not selected.
func (t *tally) count(gain int, now moment) {
	if t == nil {
		return
	}
	if t.running += gain; t.running < t.fewest {
		t.fewest, t.low = t.running, now
	} else if t.running > t.most {
		t.most, t.high = t.running, now
	}
	switch now.cause {
	case cluster.Evicted:
		t.evicted++
		t.evictions = remember(t.evictions, now)
	case cluster.Preempted:
		t.preempted++
		t.preemptions = remember(t.preemptions, now)
	}
}

// remember keeps the first few moments, in a list that clones may share.
func remember(moments []moment, m moment) []moment {
	if len(moments) >= mostLines {
		return moments
	}
	return append(slices.Clip(moments), m)
}

// Clone implements sim.Watcher.
func (w *watcher) Clone() sim.Watcher {
	c := *w
	c.watches = slices.Clone(w.watches)
	for i := range c.watches {
		c.watches[i].tallies = slices.Clone(c.watches[i].tallies)
	}
	return &c
}

// AppendKey implements sim.Watcher. It adds only what can sway a verdict and the state does not tell.
func (w *watcher) AppendKey(key []byte) []byte {
	for _, x := range w.watches {
		for i := range x.tallies {
			t := &x.tallies[i]
			if !t.touched {
				continue
			}
			key = binary.AppendUvarint(key, uint64(i+1))
			if x.Evicted != nil {
				key = binary.AppendUvarint(key, uint64(t.evicted))
			}
			if x.Preempted != nil {
				key = binary.AppendUvarint(key, uint64(t.preempted))
			}
			var broken byte
			if x.MinRunning != nil && t.fewest < *x.MinRunning || x.MaxRunning != nil && t.most > *x.MaxRunning {
				broken = 1
			}
			key = append(key, broken)
		}
		key = append(key, 0)
	}
	return appendExcused(key, w.excused)
}

func (w *watcher) talliesOf(e *scenario.Expectation) []tally {
	for _, x := range w.watches {
		if x.Expectation == e {
			return x.tallies
		}
	}
	return nil
}

// touched lists the workloads of an `each` that had a selected pod at some moment of the step.
func (w *watcher) touched(e *scenario.Expectation) []cluster.WorkloadID {
	var ids []cluster.WorkloadID
	for i, t := range w.talliesOf(e) {
		if t.touched {
			ids = append(ids, cluster.WorkloadID(i))
		}
	}
	return ids
}
