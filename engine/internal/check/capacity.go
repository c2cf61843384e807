package check

import (
	"context"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/runner"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/sim/whatif"
)

// Headroom is how many more pods of a workload would be placed, if it alone grew.
type Headroom struct {
	Namespace, Workload string
	Running, More       int
	// Limit is what stops the next.
	Limit string
}

// Capacity measures the headroom of each workload in the manifests, once they have rolled out.
func Capacity(ctx context.Context, request Request, options runner.Options) ([]Headroom, diag.List) {
	var rooms []Headroom
	var errs diag.List
	crash := runner.Guard("", func() { rooms, errs = capacity(ctx, request, options) })
	if errs = slices.Concat(crash, errs, runner.Interrupted(ctx)); len(errs) > 0 {
		return nil, errs
	}
	return rooms, nil
}

func capacity(ctx context.Context, request Request, options runner.Options) ([]Headroom, diag.List) {
	c, errs := read(request)
	if len(errs) > 0 {
		return nil, errs
	}
	g := c.gate(stress{atMax: request.AtMax})
	r, errs := runner.New(g.scenario, options, onlyUnderTest)
	if len(errs) > 0 {
		return nil, errs
	}
	w := r.Settle(ctx)
	if w.Loop != nil {
		w.Errors.Addf(w.Loop.Pos, "%s", w.Loop.Message)
	}
	if len(w.Errors) > 0 {
		return nil, w.Errors
	}
	rooms := g.headroom(w)
	if err := w.Scheduler.Err(); err != nil {
		errs.Addf(diag.Pos{}, "%v", err)
	} else if len(rooms) == 0 {
		errs.Addf(g.scenario.Pos, "the manifests hold no workload that has replicas to add")
	}
	return rooms, errs
}

// headroom leaves out DaemonSets, which have no replicas to add.
func (g *gate) headroom(w *sim.World) (rooms []Headroom) {
	for id, workload := range topLevel(w.State) {
		if !g.owns(w.State, id) || workload.ControllerKind == cluster.DaemonSet {
			continue
		}
		room := Headroom{Namespace: workload.Namespace, Workload: workload.Ref()}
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
