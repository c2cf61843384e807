package engine

import (
	"context"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/check"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Capacity tells how many more replicas of each workload in the manifests fit. The findings are errors in the input.
func Capacity(ctx context.Context, change Change, options Options) ([]Headroom, []Finding) {
	var rooms []Headroom
	var errs diag.List
	crash := guard("", func() { rooms, errs = capacity(ctx, change, options) })
	if errs = slices.Concat(crash, errs, interrupted(ctx)); len(errs) > 0 {
		return nil, inputErrors(errs)
	}
	return rooms, nil
}

func capacity(ctx context.Context, change Change, options Options) (rooms []Headroom, errs diag.List) {
	read, errs := change.read()
	if len(errs) > 0 {
		return nil, errs
	}
	trial := read.Trial(check.Stress{AtMax: change.AtMax})
	r, errs := newRunner(trial.Scenario, options, underTest)
	if len(errs) > 0 {
		return nil, errs
	}
	w := r.program.Start(sim.Options{Stop: ctx.Done()})
	for !w.Over() {
		w.RunStep(choice.First{})
	}
	if w.Loop != nil {
		w.Errors.Addf(w.Loop.Pos, "%s", w.Loop.Message)
	}
	if len(w.Errors) > 0 {
		return nil, w.Errors
	}
	for _, room := range trial.Capacity(w) {
		rooms = append(rooms, Headroom{
			Namespace: room.Workload.Namespace, Workload: room.Workload.Ref(), Running: room.Running, More: room.More, Limit: room.Limit,
		})
	}
	if err := w.Scheduler.Err(); err != nil {
		errs.Addf(diag.Pos{}, "%v", err)
	} else if len(rooms) == 0 {
		errs.Addf(trial.Scenario.Pos, "the manifests hold no workload that has replicas to add")
	}
	return rooms, errs
}
