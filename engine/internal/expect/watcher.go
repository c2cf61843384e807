package expect

import (
	"encoding/binary"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/match"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// watcher follows a run for the expectations that are about what happens during a step.
type watcher struct {
	plan    *Plan   `state:"derived"`
	watches []watch `state:"keyed"`
	// excused counts the reports that were excused after the last step. It is never changed in place.
	excused map[reportKey]int `state:"keyed"`
}

// watch has one history or, under `each`, one for every top workload by its ID.
type watch struct {
	*scenario.Expectation `state:"derived"`
	*pods                 `state:"derived"`
	histories             []history `state:"keyed"`
}

// Watcher makes the watcher for one run.
func (p *Plan) Watcher() sim.Watcher { return &watcher{plan: p} }

func (v *evaluator) watcher() *watcher { return v.world.Watcher.(*watcher) }

// Begin implements sim.Watcher.
func (w *watcher) Begin(world *sim.World) {
	w.watches = nil
	for _, e := range w.plan.steps[world.Step] {
		if p, ok := e.Check.(*pods); ok && len(p.watched) > 0 {
			w.watches = append(w.watches, watch{Expectation: e, pods: p})
		}
	}
	s := newSelecting(world.Scope(), len(w.watches))
	for i := range w.watches {
		x := &w.watches[i]
		for _, id := range s.livePods(x.Pods, x.Namespace) {
			if p := &s.Pods[id]; p.Running() && !s.takes(x.Except, x.Namespace, id) {
				t := x.history(s.State, p.Owner)
				t.running++
				t.fewest, t.most = t.running, t.running
			}
		}
	}
}

func (x *watch) history(st *cluster.State, owner cluster.WorkloadID) *history {
	i := 0
	if x.eachWorkload {
		i = int(st.Top(owner))
	}
	if missing := i + 1 - len(x.histories); missing > 0 {
		x.histories = append(x.histories, make([]history, missing)...)
	}
	x.histories[i].touched = true
	return &x.histories[i]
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
	historyOf := func(t *cluster.Template, owner cluster.WorkloadID) *history {
		if !s.Pod(x.Pods, x.Namespace, c.Name, t, owner) || s.Pod(x.Except, x.Namespace, c.Name, t, owner) {
			return nil
		}
		return x.history(s.State, owner)
	}
	now := moment{s.Now, c.Name, c.Node, c.Kind, c.Cause}
	if c.Kind != cluster.PodTemplateChanged {
		historyOf(c.Template, c.Owner).count(int(c.Running), now)
		return
	}
	// A pod with new labels or a new owner may leave one history and join another.
	stays := (historyOf(c.Was, c.WasOwner) == nil) == (historyOf(c.Template, c.Owner) == nil) && (!x.eachWorkload || s.Top(c.WasOwner) == s.Top(c.Owner))
	if c.WasRunning && !stays {
		historyOf(c.Was, c.WasOwner).count(-1, now)
		historyOf(c.Template, c.Owner).count(1, now)
	}
}

// CountsRunning implements sim.Watcher.
func (w *watcher) CountsRunning(st *cluster.State, p *cluster.Pod) bool {
	return slices.ContainsFunc(w.watches, func(x watch) bool {
		return slices.ContainsFunc(x.watched, historyCheck.countsRunning) && match.Scope{State: st}.Pod(x.Pods, x.Namespace, p.Name, p.Template, p.Owner)
	})
}

// Clone implements sim.Watcher.
func (w *watcher) Clone() sim.Watcher {
	c := *w
	c.watches = slices.Clone(w.watches)
	for i := range c.watches {
		c.watches[i].histories = slices.Clone(c.watches[i].histories)
	}
	return &c
}

// AppendKey implements sim.Watcher. It adds only what can sway a verdict and the state does not tell.
func (w *watcher) AppendKey(key []byte) []byte {
	for _, x := range w.watches {
		for i := range x.histories {
			t := &x.histories[i]
			if !t.touched {
				continue
			}
			key = binary.AppendUvarint(key, uint64(i+1))
			for _, c := range x.watched {
				key = c.appendKey(key, t)
			}
		}
		key = append(key, 0)
	}
	return appendExcused(key, w.excused)
}

func (w *watcher) historiesOf(e *scenario.Expectation) []history {
	for _, x := range w.watches {
		if x.Expectation == e {
			return x.histories
		}
	}
	return nil
}

// touched lists the workloads of an `each` that had a selected pod at some moment of the step.
func (w *watcher) touched(e *scenario.Expectation) []cluster.WorkloadID {
	var ids []cluster.WorkloadID
	for i, t := range w.historiesOf(e) {
		if t.touched {
			ids = append(ids, cluster.WorkloadID(i))
		}
	}
	return ids
}
