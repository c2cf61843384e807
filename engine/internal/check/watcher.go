package check

import (
	"encoding/binary"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// watcher remembers what was missing as a step began, and whom the step preempted.
type watcher struct {
	// missing is by WorkloadID, and key the same for the search. Neither changes during a step.
	missing []int    `state:"derived"`
	key     []byte   `state:"keyed"`
	victims []victim `state:"derived"`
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
	*h = watcher{missing: make([]int, len(w.State.Workloads))}
	for id := range topLevel(w.State) {
		if h.missing[id] = measure(w.State, id).missing; h.missing[id] > 0 {
			h.key = binary.AppendVarint(binary.AppendVarint(h.key, int64(id)), int64(h.missing[id]))
		}
	}
}

func (h *watcher) missingBefore(id cluster.WorkloadID) int {
	if int(id) < len(h.missing) {
		return h.missing[id]
	}
	return 0
}

func (h *watcher) Observe(st *cluster.State, changes []cluster.Change) {
	first := len(h.victims)
	for i := range changes {
		switch c := &changes[i]; {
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

func (h *watcher) Clone() sim.Watcher {
	return &watcher{h.missing, h.key, slices.Clip(h.victims)}
}

// AppendKey leaves out the victims, who only help to explain a failure.
func (h *watcher) AppendKey(key []byte) []byte { return append(append(key, h.key...), 1) }
