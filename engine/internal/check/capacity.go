package check

import (
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/whatif"
)

// Room is how many more pods of a workload would be placed, if it alone grew.
type Room struct {
	Workload      *cluster.WorkloadSpec
	Running, More int
	// Limit is what stops the next.
	Limit string
}

// Capacity measures the room for each workload in the manifests, in a world that has played the
// trial. A DaemonSet has no replicas to add.
func (t *Trial) Capacity(w *sim.World) (rooms []Room) {
	for id, workload := range written(w.State) {
		if !t.owns(w.State, id) || workload.ControllerKind == cluster.DaemonSet {
			continue
		}
		room := Room{Workload: workload.WorkloadSpec}
		for _, p := range w.State.PodsUnder(id) {
			if p.Running() {
				room.Running++
			}
		}
		room.More, room.Limit = whatif.Headroom(w, []cluster.WorkloadID{id}, limits.Pods-w.State.PodCount())
		rooms = append(rooms, room)
	}
	return rooms
}
