package check

import (
	"encoding/binary"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// watcher remembers what was missing as a step began, and whom the step preempted. The waves of
// a rollout count as one step.
type watcher struct {
	// short has the workloads that lacked pods, and key the same for the search. Neither changes during a step.
	short       map[cluster.WorkloadID]progress `state:"derived"`
	key         []byte                          `state:"keyed"`
	victims     []victim                        `state:"derived"`
	podsChanged bool                            `state:"derived"`
	deadlines   deadlines                       `state:"keyed"`
}

type victim struct {
	name      string
	node      cluster.NodeID
	owner, by cluster.WorkloadID
}

// Watcher is the one that the gate's runs must have.
func (*gate) Watcher() sim.Watcher { return &watcher{} }

func watcherOf(w *sim.World) *watcher { return w.Watcher.(*watcher) }

func (h *watcher) Begin(w *sim.World) {
	if w.Step > 0 && w.Program.Scenario.Steps[w.Step-1].Continues {
		return
	}
	*h = watcher{short: map[cluster.WorkloadID]progress{}, deadlines: deadlines{firstNew: cluster.WorkloadID(len(w.State.Workloads))}}
	for id := range topLevel(w.State) {
		if placed := measure(w, id).placed; placed.lack > 0 {
			h.short[id] = placed
			for _, n := range []int{int(id), placed.have, placed.lack} {
				h.key = binary.AppendVarint(h.key, int64(n))
			}
		}
	}
}

func (h *watcher) Observe(st *cluster.State, changes []cluster.Change) {
	first := len(h.victims)
	for i := range changes {
		c := &changes[i]
		h.deadlines.observe(st, c)
		h.podsChanged = h.podsChanged || c.Kind == cluster.PodCreated || c.Kind == cluster.PodRemoved
		switch {
		case c.Cause == cluster.Preempted:
			h.victims = append(h.victims, victim{c.Name, c.Node, st.Top(c.Owner), cluster.NoWorkload})
		case c.Kind == cluster.PodNominated:
			// The nomination of the pod that preempts is the last change of its cycle.
			for v := first; v < len(h.victims); v++ {
				h.victims[v].by = st.Top(c.Owner)
			}
		}
	}
}

func (*watcher) CountsRunning(*cluster.State, *cluster.Pod) bool { return false }

func (h *watcher) Clone() sim.Watcher {
	c := *h
	c.victims, c.deadlines.rollouts = slices.Clip(h.victims), slices.Clone(h.deadlines.rollouts)
	return &c
}

// AppendKey leaves out what only helps to word the report.
func (h *watcher) AppendKey(key []byte) []byte {
	return h.deadlines.appendKey(append(append(key, h.key...), 1))
}
