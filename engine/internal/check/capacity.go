package check

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/check/delivery"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/dra"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/policy"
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
// The findings are errors in the input.
func Capacity(ctx context.Context, request Request, options runner.Options) (rooms []Headroom, problems []runner.Finding) {
	options, errs := options.OnOneVersion()
	if len(errs) > 0 {
		return nil, runner.InputErrors(errs)
	}
	_, problems = withChange(ctx, request, options, func(c *change) (errs diag.List) {
		rooms, errs = c.capacity(ctx, stress{atMax: request.AtMax}, options)
		return errs
	})
	if len(problems) > 0 {
		return nil, problems
	}
	return rooms, nil
}

func (c *change) capacity(ctx context.Context, under stress, options runner.Options) ([]Headroom, diag.List) {
	g := c.gate(under)
	r, errs := runner.New(g.scenario, options, policy.Options{OnlyUnderTest: true})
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

// headroom leaves out DaemonSets, which have no replicas to add, and hooks.
func (g *gate) headroom(w *sim.World) (rooms []Headroom) {
	for id, workload := range topLevel(w.State) {
		if !g.owns(w.State, id) || workload.Traits().PerNode || delivery.IsHook(workload.Object) {
			continue
		}
		room := Headroom{Namespace: workload.Namespace, Workload: workload.Ref()}
		for _, p := range w.State.PodsUnder(id) {
			if p.Running() {
				room.Running++
			}
		}
		room.More, room.Limit = whatif.Headroom(w, []cluster.WorkloadID{id}, limits.Pods-w.State.PodCount())
		if part := dra.UnsimulatedUse(w.State, &corev1.Pod{Spec: workload.PodTemplate.Spec}); part != "" {
			room.Limit += " Not checked: " + part + " is not simulated."
		}
		rooms = append(rooms, room)
	}
	return rooms
}
